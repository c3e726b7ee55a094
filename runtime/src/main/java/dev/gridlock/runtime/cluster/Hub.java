package dev.gridlock.runtime.cluster;

import dev.gridlock.runtime.host.HostTransport;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The backend of worker processes, seen from the process that drives the run.
public final class Hub implements Backend {
  private static final Duration DISMISSAL = Duration.ofSeconds(15);

  /// A launcher starts this process for one run, so its workers are called at most once.
  private static final AtomicBoolean CALLED = new AtomicBoolean();

  private final WorkerProcesses processes;
  private final List<Message.Hello> hellos;
  private final List<RemoteRank> ranks;
  private final Map<String, Long> sharers;
  private BackendKind backendKind = BackendKind.AUTO;
  private String ncclVersion = "";

  private Hub(
      WorkerProcesses processes,
      List<WorkerAcceptor.AcceptedWorker> acceptedWorkers,
      RunThreads threads,
      Listener listener) {
    HostTransport matches = new HostTransport(threads);
    this.processes = processes;
    this.hellos = acceptedWorkers.stream().map(WorkerAcceptor.AcceptedWorker::hello).toList();
    this.ranks =
        acceptedWorkers.stream()
            .map(accepted -> new RemoteRank(accepted, processes, matches, threads, listener))
            .toList();
    this.sharers =
        hellos.stream().collect(Collectors.groupingBy(Message.Hello::gpu, Collectors.counting()));
  }

  /// Returns when every worker is ready. Under a launcher, it starts only the worker for rank 0.
  public static Hub start(
      int ranks,
      BackendKind wanted,
      @Nullable Path ncclLibrary,
      @Nullable Launcher launcher,
      RunThreads threads,
      Listener listener)
      throws InterruptedException {
    WorkerProcesses processes = new WorkerProcesses();
    List<WorkerAcceptor.AcceptedWorker> acceptedWorkers = List.of();
    boolean ready = false;
    try {
      acceptedWorkers =
          launcher == null
              ? startAll(ranks, wanted, ncclLibrary, processes)
              : gather(ranks, wanted, ncclLibrary, launcher, processes);
      Hub hub = new Hub(processes, acceptedWorkers, threads, listener);
      hub.begin(wanted);
      ready = true;
      return hub;
    } catch (IOException e) {
      throw new InputException(
          "cannot start the workers: "
              + (e instanceof EOFException ? "one of them ended" : e.getMessage()),
          e);
    } finally {
      if (!ready) {
        processes.close();
        acceptedWorkers.forEach(accepted -> accepted.connection().close());
      }
    }
  }

  private static List<WorkerAcceptor.AcceptedWorker> startAll(
      int ranks, BackendKind wanted, @Nullable Path ncclLibrary, WorkerProcesses processes)
      throws IOException, InterruptedException {
    WorkerProcesses.checkCount(ranks);
    try (WorkerAcceptor acceptor = new WorkerAcceptor(ranks, false)) {
      for (int rank = 0; rank < ranks; rank++) {
        processes.start(
            new WorkerConfig(rank, rank, false, wanted, ncclLibrary), acceptor.credentials());
      }
      return acceptor.admitAll(processes::checkAlive);
    }
  }

  private static List<WorkerAcceptor.AcceptedWorker> gather(
      int ranks,
      BackendKind wanted,
      @Nullable Path ncclLibrary,
      Launcher launcher,
      WorkerProcesses processes)
      throws IOException, InterruptedException {
    if (launcher.size() != ranks) {
      throw new InputException(
          "the launcher started %d processes, but the run has %s; start one for each rank"
              .formatted(launcher.size(), Words.count(ranks, "rank")));
    }
    if (wanted == BackendKind.CUDA) {
      throw new InputException(
          "the cuda backend runs all ranks in one process; under a launcher, use nccl or host");
    }
    try (WorkerAcceptor acceptor = new WorkerAcceptor(ranks, launcher.spansHosts())) {
      CALLED.set(true);
      acceptor.credentials().publish(launcher.rendezvous());
      try {
        processes.start(
            new WorkerConfig(0, launcher.localRank(), launcher.spansHosts(), wanted, ncclLibrary),
            acceptor.credentials());
        return acceptor.admitAll(processes::checkAlive);
      } finally {
        Files.deleteIfExists(launcher.rendezvous());
      }
    }
  }

  /// Ends the launcher's other processes, if no run has called them. MPICH and srun would leave
  /// them waiting for a rank 0 that has given up.
  public static void dismissWorkers(Launcher launcher) {
    if (CALLED.getAndSet(true)) {
      return;
    }
    try (WorkerAcceptor acceptor = new WorkerAcceptor(launcher.size(), launcher.spansHosts())) {
      acceptor.credentials().publish(launcher.rendezvous());
      acceptor.awaitWorkers(launcher.size() - 1, DISMISSAL);
      Files.deleteIfExists(launcher.rendezvous());
    } catch (IOException | InputException _) {
      // The error that led here is the one to report.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void begin(BackendKind wanted) throws IOException {
    Optional<Message.Hello> unable =
        hellos.stream().filter(hello -> !hello.refusal().isEmpty()).findFirst();
    if (wanted == BackendKind.NCCL && unable.isPresent()) {
      throw new InputException(
          "the nccl backend cannot run on " + unable.get().host() + ": " + unable.get().refusal());
    }
    boolean ownGpus = unable.isEmpty() && sharers.size() == ranks.size();
    backendKind =
        wanted != BackendKind.AUTO ? wanted : ownGpus ? BackendKind.NCCL : BackendKind.HOST;
    for (int rank = 0; rank < ranks.size(); rank++) {
      ranks
          .get(rank)
          .start(
              new Message.Start(
                  backendKind,
                  sharers.getOrDefault(hellos.get(rank).gpu(), 1L).intValue(),
                  sharesGpus()));
    }
    for (RemoteRank rank : ranks) {
      ncclVersion = rank.awaitReady();
    }
    ranks.forEach(RemoteRank::listen);
  }

  @Override
  public BackendKind kind() {
    return backendKind;
  }

  @Override
  public String description() {
    String hosts = Words.count(hellos.stream().map(Message.Hello::host).distinct().count(), "host");
    return backendKind == BackendKind.NCCL
        ? Backend.onGpus(ranks.size(), sharers.size(), hellos.getFirst().gpuName())
            + ", with NCCL "
            + ncclVersion
            + " on "
            + hosts
        : ranks.size() + " processes on " + hosts + ", without a GPU";
  }

  @Override
  public boolean sharesGpus() {
    return backendKind == BackendKind.NCCL && sharers.size() < ranks.size();
  }

  @Override
  public String perform(int rank, RankCommand command) throws InterruptedException {
    boolean blocks =
        backendKind == BackendKind.NCCL
            && !(command instanceof RankCommand.Launch launch && !launch.onDevice());
    return ranks.get(rank).perform(command, blocks);
  }

  /// A worker ends when its connection does.
  @Override
  public void kill(int rank) {
    ranks.get(rank).close();
  }

  @Override
  public void close() {
    processes.close();
    ranks.forEach(RemoteRank::close);
  }
}
