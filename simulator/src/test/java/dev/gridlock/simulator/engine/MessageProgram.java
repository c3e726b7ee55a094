package dev.gridlock.simulator.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A random program of messages, as a scenario and under MPI's rules written out anew. Brute force
/// here shares no code with the simulator.
record MessageProgram(List<List<Op>> code) {
  private static final int ANY = -1;

  enum Kind {
    SEND,
    ISEND,
    RECV,
    IRECV,
    PROBE,
    WAITANY,
    WAITALL,
    TRAP
  }

  /// A trap hangs the rank if its latest blocking receive or probe met `peer`.
  record Op(Kind kind, int peer, int tag) {
    boolean sends() {
      return kind == Kind.SEND || kind == Kind.ISEND;
    }

    boolean receives() {
      return kind == Kind.RECV || kind == Kind.IRECV;
    }

    boolean isRequest() {
      return kind == Kind.ISEND || kind == Kind.IRECV;
    }

    boolean accepts(int source, Op send) {
      return (peer == ANY || peer == source) && (tag == ANY || tag == send.tag);
    }
  }

  /// Messages are drawn in an order in which they can happen, so that many programs finish.
  static MessageProgram random(long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    int ranks = 3 + random.nextInt(2);
    List<List<Op>> code = Stream.<List<Op>>generate(ArrayList::new).limit(ranks).toList();
    for (int left = 3 + random.nextInt(5); left > 0; left--) {
      int to = random.nextBoolean() ? 0 : random.nextInt(ranks);
      int from = (to + 1 + random.nextInt(ranks - 1)) % ranks;
      int tag = random.nextInt(4) / 3;
      code.get(from).add(new Op(random.nextBoolean() ? Kind.SEND : Kind.ISEND, to, tag));
      List<Op> own = code.get(to);
      if (random.nextInt(6) == 0) {
        own.add(new Op(Kind.PROBE, ANY, random.nextBoolean() ? ANY : tag));
      }
      own.add(
          new Op(
              random.nextInt(3) > 0 ? Kind.RECV : Kind.IRECV,
              random.nextInt(4) > 0 ? ANY : from,
              random.nextInt(4) > 0 ? tag : ANY));
      if (random.nextInt(3) == 0) {
        own.add(
            new Op(
                List.of(Kind.WAITANY, Kind.WAITALL, Kind.TRAP).get(random.nextInt(3)),
                random.nextInt(ranks),
                0));
      }
    }
    code.forEach(own -> own.add(new Op(Kind.WAITALL, 0, 0)));
    return new MessageProgram(code);
  }

  int ranks() {
    return code.size();
  }

  String text() {
    StringBuilder text = new StringBuilder("r = []\nmet = None\n");
    for (int rank = 0; rank < ranks(); rank++) {
      text.append("if rank == " + rank + ":\n");
      for (Op op : code.get(rank)) {
        String peer = op.peer == ANY ? "ANY" : Integer.toString(op.peer);
        String call =
            "("
                + peer
                + (op.sends() ? ", rank" : "")
                + ", tag="
                + (op.tag == ANY ? "ANY" : op.tag)
                + ")";
        text.append("    ")
            .append(
                switch (op.kind) {
                  case SEND -> "world.send" + call;
                  case ISEND -> "r.append(world.isend" + call + ")";
                  case RECV -> "met = world.recv" + call;
                  case IRECV -> "r.append(world.irecv" + call + ")";
                  case PROBE -> "met = world.probe" + call + "[0]";
                  case WAITANY -> "met = waitany(r)";
                  case WAITALL -> "wait(r)";
                  case TRAP -> "if met == " + peer + ": world.recv(0, tag=9)";
                })
            .append('\n');
      }
    }
    return text.toString();
  }

  /// For each rank: the call that it is at, what it met, and masks of its matched calls and of the
  /// requests that a wait has returned.
  private record Rank(int at, int met, int matched, int returned) {
    boolean has(int call) {
      return (matched >> call & 1) != 0;
    }

    Rank on(int seen, int nowReturned) {
      return new Rank(at + 1, seen, matched, nowReturned);
    }
  }

  boolean canHang() {
    Set<List<Rank>> seen = new HashSet<>();
    Deque<List<Rank>> open =
        new ArrayDeque<>(List.of(Collections.nCopies(ranks(), new Rank(0, ANY, 0, 0))));
    while (!open.isEmpty()) {
      List<Rank> state = open.pop();
      List<List<Rank>> next = new ArrayList<>();
      boolean finished = true;
      for (int rank = 0; rank < ranks(); rank++) {
        if (state.get(rank).at < code.get(rank).size()) {
          finished = false;
          addSteps(state, rank, next);
          addMatches(state, rank, next);
        }
      }
      if (next.isEmpty() && !finished) {
        return true;
      }
      next.stream().filter(seen::add).forEach(open::push);
    }
    return false;
  }

  private void addSteps(List<Rank> state, int rank, List<List<Rank>> next) {
    Rank me = state.get(rank);
    Op op = code.get(rank).get(me.at);
    List<Integer> requests =
        IntStream.range(0, me.at)
            .filter(call -> code.get(rank).get(call).isRequest())
            .boxed()
            .toList();
    List<Integer> active =
        requests.stream().filter(call -> (me.returned >> call & 1) == 0).toList();
    Stream<Rank> steps =
        switch (op.kind) {
          case ISEND, IRECV -> Stream.of(me.on(me.met, me.returned));
          case SEND, RECV -> Stream.of(me.on(me.met, me.returned)).filter(_ -> me.has(me.at));
          case TRAP -> Stream.of(me.on(me.met, me.returned)).filter(_ -> me.met != op.peer);
          case WAITALL ->
              Stream.of(me.on(me.met, (1 << me.at) - 1))
                  .filter(_ -> active.stream().allMatch(me::has));
          case WAITANY ->
              active.isEmpty()
                  ? Stream.of(me.on(ANY, me.returned))
                  : active.stream()
                      .filter(me::has)
                      .map(call -> me.on(requests.indexOf(call), me.returned | 1 << call));
          case PROBE ->
              IntStream.range(0, ranks())
                  .filter(source -> offer(state, rank, me.at, source) >= 0)
                  .mapToObj(source -> me.on(source, me.returned));
        };
    steps.forEach(step -> next.add(with(state, rank, step)));
  }

  private void addMatches(List<Rank> state, int rank, List<List<Rank>> next) {
    Rank me = state.get(rank);
    for (int call = 0; call <= me.at; call++) {
      Op op = code.get(rank).get(call);
      for (int source = 0; source < ranks() && op.receives() && !me.has(call); source++) {
        int send = offer(state, rank, call, source);
        if (send >= 0) {
          Rank sender = state.get(source);
          Rank receiver =
              new Rank(
                  me.at,
                  op.kind == Kind.RECV ? source : me.met,
                  me.matched | 1 << call,
                  me.returned);
          next.add(
              with(
                  with(state, rank, receiver),
                  source,
                  new Rank(sender.at, sender.met, sender.matched | 1 << send, sender.returned)));
        }
      }
    }
  }

  /// The source's first open send that the call accepts, unless an earlier open receive does too.
  private int offer(List<Rank> state, int rank, int call, int source) {
    List<Op> own = code.get(rank);
    for (int at = 0; at <= state.get(source).at && at < code.get(source).size(); at++) {
      Op send = code.get(source).get(at);
      if (send.sends()
          && send.peer == rank
          && !state.get(source).has(at)
          && own.get(call).accepts(source, send)) {
        return IntStream.range(0, call)
                .anyMatch(
                    earlier ->
                        own.get(earlier).receives()
                            && !state.get(rank).has(earlier)
                            && own.get(earlier).accepts(source, send))
            ? -1
            : at;
      }
    }
    return -1;
  }

  private static List<Rank> with(List<Rank> state, int rank, Rank changed) {
    List<Rank> copy = new ArrayList<>(state);
    copy.set(rank, changed);
    return copy;
  }
}
