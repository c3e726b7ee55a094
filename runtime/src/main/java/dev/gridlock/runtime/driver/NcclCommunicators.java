package dev.gridlock.runtime.driver;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Execution;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/// Has real NCCL communicators made and destroyed wherever a program does so.
///
/// Workers know a communicator by the match that made it. One that a replay finds ready-made has a
/// negative key.
final class NcclCommunicators {
  private final RunState runState;
  private final Backend backend;
  private final RunThreads threads;
  private final Map<Integer, Integer> keys = new ConcurrentHashMap<>();
  private final SortedMap<Integer, RankList> adopted = new TreeMap<>();
  private boolean replaying;

  // Guarded by this. The first member to arrive makes the id, and those who come meanwhile wait.
  private final Map<Integer, String> ids = new HashMap<>();
  private final Map<Integer, List<Mailbox<String>>> awaitingId = new HashMap<>();

  NcclCommunicators(RunState runState, Backend backend, RunThreads threads) {
    this.runState = runState;
    this.backend = backend;
    this.threads = threads;
  }

  /// A recording seldom shows how its communicators were made, so a replay starts by making them.
  void adopt(Trace trace) {
    replaying = true;
    for (int call = 0; call < trace.calls().size(); call++) {
      Operation operation = trace.calls().operation(call);
      if (operation.role() != Operation.Role.LOCAL
          && !operation.createsCommunicator()
          && trace.calls().communicator(call) != Communicator.NONE) {
        int number = carrier(trace.communicators(), trace.calls().communicator(call));
        if (trace.communicators().get(number).kind() == Communicator.Kind.DEVICE) {
          keys.put(number, ~number);
          adopted.put(~number, trace.communicators().get(number).members());
        }
      }
    }
  }

  /// All ranks go through them in the same order, so this cannot deadlock.
  void createAdopted(int rank) throws InterruptedException {
    runState.countSettingUp(1);
    for (Map.Entry<Integer, RankList> entry : adopted.entrySet()) {
      RankList members = entry.getValue();
      if (members.contains(rank)) {
        init(rank, entry.getKey(), members.size(), members.indexOf(rank));
      }
    }
    runState.countSettingUp(-1);
  }

  /// If the launch makes an NCCL communicator, carries it out and returns true.
  boolean create(int rank, RankCommand.Launch launch) throws InterruptedException {
    RankCall rankCall = launch.rankCalls().getFirst();
    if (replaying || !rankCall.operation().createsCommunicator()) {
      return false;
    }
    if (rankCall.operation() == Operation.NCCL_INIT) {
      init(rank, rankCall.match(), rankCall.quorum(), rankCall.position());
      runState.complete(rankCall.call());
    } else if (!split(rank, launch, rankCall)) {
      return false;
    }
    runState.createdBy(rankCall.match()).forEach(number -> keys.put(number, rankCall.match()));
    return true;
  }

  private void init(int rank, int key, int size, int position) throws InterruptedException {
    backend.perform(rank, new RankCommand.Init(key, id(rank, key), size, position));
  }

  private String id(int rank, int key) throws InterruptedException {
    Mailbox<String> mailbox = new Mailbox<>(threads);
    boolean first;
    synchronized (this) {
      String known = ids.get(key);
      if (known != null) {
        return known;
      }
      first = !awaitingId.containsKey(key);
      awaitingId.computeIfAbsent(key, _ -> new ArrayList<>()).add(mailbox);
    }
    if (first) {
      String id = backend.perform(rank, new RankCommand.MakeId());
      synchronized (this) {
        ids.put(key, id);
        requireNonNull(awaitingId.remove(key)).forEach(waiting -> waiting.put(id));
      }
    }
    return mailbox.take();
  }

  /// The members first meet on the host, where the scenario's colours become lists of ranks.
  private boolean split(int rank, RankCommand.Launch launch, RankCall rankCall)
      throws InterruptedException {
    Integer parent = keys.get(runState.read(run -> run.calls().communicator(rankCall.call())));
    if (runState.read(run -> run.matching().communicator(rankCall.match()).kind())
        == Communicator.Kind.SUBSET) {
      throw new InputException(
          "NCCL cannot split what `among` returns; split the communicator itself, or use --backend cuda");
    }
    if (parent == null) {
      return false;
    }
    backend.perform(rank, launch);
    runState.await(rank, rankCall.call());
    RankCommand.Split command = new RankCommand.Split(parent, rankCall.match(), -1, 0);
    for (int number : runState.createdBy(rankCall.match())) {
      int position = runState.read(run -> run.communicators().get(number).members().indexOf(rank));
      if (position >= 0) {
        command = new RankCommand.Split(parent, rankCall.match(), number, position);
      }
    }
    runState.countSettingUp(1);
    backend.perform(rank, command);
    runState.countSettingUp(-1);
    return true;
  }

  /// Passes the local call on if it destroys an NCCL communicator.
  void destroy(int rank, int call) throws InterruptedException {
    if (runState.read(run -> run.calls().operation(call)) == Operation.DESTROY) {
      Integer key = keys.get(runState.read(run -> run.calls().communicator(call)));
      if (key != null) {
        backend.perform(rank, new RankCommand.Destroy(key));
      }
    }
  }

  RankCommand.Route route(Execution run, int call) {
    Calls calls = run.calls();
    int number = calls.communicator(call);
    int carrier = carrier(run.communicators(), number);
    IntStream peers =
        switch (calls.operation(call)) {
          case SEND -> IntStream.of(calls.rank(call), calls.peer(call));
          case RECV -> IntStream.of(calls.peer(call), calls.rank(call));
          default ->
              number == carrier
                  ? IntStream.empty()
                  : run.communicators().get(number).members().stream();
        };
    RankList members = run.communicators().get(carrier).members();
    return new RankCommand.Route(
        requireNonNull(keys.get(carrier)), peers.map(members::indexOf).boxed().toList());
  }

  private static int carrier(List<Communicator> communicators, int number) {
    int carrier = number;
    while (communicators.get(carrier).kind() == Communicator.Kind.SUBSET) {
      carrier = communicators.get(carrier).parent();
    }
    return carrier;
  }
}
