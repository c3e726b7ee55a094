package dev.gridlock.runtime.cluster;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.cuda.Driver;
import dev.gridlock.runtime.cuda.Gpu;
import dev.gridlock.runtime.nccl.NcclException;
import dev.gridlock.runtime.nccl.NcclLibrary;
import dev.gridlock.runtime.nccl.NcclRank;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.CallResult;
import dev.gridlock.runtime.work.Cleanup;
import dev.gridlock.runtime.work.LaunchQueues;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/// The process of one rank. It carries out the hub's commands, and ends the moment the hub is gone.
public final class Worker {
  private static final Duration HEARTBEAT = Duration.ofMillis(200);

  /// Ctrl-C reaches the workers too. They outlive it briefly, so the hub sees no ranks die.
  private static final Duration SIGNAL_GRACE = Duration.ofSeconds(2);

  private final WorkerConfig config;
  private final Connection connection;
  private final RunThreads threads = new RunThreads();
  private final AtomicLong handled = new AtomicLong();
  private final BlockingQueue<RankCommand> ncclCommands = new LinkedBlockingQueue<>();

  private Worker(WorkerConfig config, Connection connection) {
    this.config = config;
    this.connection = connection;
  }

  /// A worker that the hub has started.
  public static void main(String[] arguments) throws IOException {
    Connection connection = Connection.connect(HubCredentials.parse(System.in.readAllBytes()));
    new Worker(JsonMapper.shared().readValue(arguments[0], WorkerConfig.class), connection).serve();
  }

  /// Turns a process that a launcher started into a worker. This ends the process, with status 0:
  /// rank 0 reports the verdict.
  public static void join(Launcher launcher, BackendKind backend, @Nullable Path ncclLibrary) {
    WorkerConfig config =
        new WorkerConfig(
            launcher.rank(), launcher.localRank(), launcher.spansHosts(), backend, ncclLibrary);
    HubCredentials.checkPlace(launcher.rendezvous());
    new Worker(config, findHub(launcher)).serve();
  }

  /// The file may not be there yet, or be left from an earlier run.
  private static Connection findHub(Launcher launcher) {
    long deadline = System.nanoTime() + WorkerAcceptor.PATIENCE.toNanos();
    while (true) {
      try {
        return Connection.connect(HubCredentials.parse(Files.readAllBytes(launcher.rendezvous())));
      } catch (IOException | JacksonException e) {
        if (System.nanoTime() - deadline > 0) {
          String why =
              e instanceof NoSuchFileException
                  ? "it does not see " + launcher.rendezvous().toAbsolutePath()
                  : e.getMessage();
          throw new InputException("rank " + launcher.rank() + " cannot reach rank 0: " + why, e);
        }
        Cleanup.finish(() -> Thread.sleep(100));
      }
    }
  }

  private void serve() {
    Runtime.getRuntime().addShutdownHook(new Thread(Worker::linger));
    guarded(
        () -> {
          Gpu gpu = introduce();
          Message.Start start = (Message.Start) connection.receive();
          NcclRank nccl =
              start.backend() == BackendKind.NCCL ? startNccl(requireNonNull(gpu), start) : null;
          connection.send(new Message.Done(nccl == null ? "" : nccl.version()));
          spawn(() -> reportStatus(nccl));
          receiveAll(nccl != null);
        });
  }

  private static void linger() {
    Cleanup.finish(() -> Thread.sleep(SIGNAL_GRACE));
    Libc.exitAtOnce();
  }

  private @Nullable Gpu introduce() throws IOException {
    // With the default 8 hardware queues, one stream's hung kernel can block another stream.
    Libc.setDefault("CUDA_DEVICE_MAX_CONNECTIONS", "32");
    String refusal =
        config.backend() == BackendKind.HOST
            ? "not asked"
            : NcclLibrary.refusal(config.ncclLibrary()).orElse("");
    Gpu gpu =
        refusal.isEmpty() ? Driver.gpus().get(config.localRank() % Driver.gpus().size()) : null;
    connection.send(
        new Message.Hello(
            config.rank(),
            Libc.hostName(),
            gpu == null ? "" : gpu.uuid(),
            gpu == null ? "" : gpu.name(),
            refusal));
    return gpu;
  }

  private NcclRank startNccl(Gpu gpu, Message.Start start) {
    Libc.printToStandardError();
    if (!config.spansHosts()) {
      Libc.setDefault("NCCL_SOCKET_IFNAME", "lo");
    }
    // All ranks or none, since they have to agree on one network.
    if (start.anyShared()) {
      // NCCL refuses two ranks on one GPU, unless it takes them to be on different hosts.
      Libc.set("NCCL_HOSTID", "gridlock-rank-" + config.rank());
      Libc.setDefault("NCCL_IB_DISABLE", "1");
    }
    NcclRank nccl = new NcclRank(gpu, start.sharers(), config.ncclLibrary());
    spawn(() -> callNccl(nccl));
    spawn(
        () -> {
          while (true) {
            nccl.poll(this::report);
            Thread.sleep(1);
          }
        });
    return nccl;
  }

  private void callNccl(NcclRank nccl) throws InterruptedException, IOException {
    try {
      while (true) {
        connection.send(new Message.Done(nccl.perform(ncclCommands.take())));
      }
    } catch (NcclException e) {
      connection.send(new Message.Refused(String.valueOf(e.getMessage())));
    }
  }

  private void receiveAll(boolean onNccl) throws IOException, InterruptedException {
    HubTransport hubTransport = new HubTransport(connection, threads);
    LaunchQueues queues =
        new LaunchQueues(config.rank(), threads, hubTransport, hubTransport, this::report);
    while (true) {
      Message message = connection.receive();
      threads.begin();
      handled.incrementAndGet();
      switch (message) {
        case Message.Perform(RankCommand.Launch launch) when !(onNccl && launch.onDevice()) ->
            queues.add(launch);
        case Message.Perform(RankCommand command) -> ncclCommands.add(command);
        case Message.Deliver delivery -> hubTransport.receive(delivery);
        default -> throw new IllegalStateException("the hub sent " + message);
      }
      threads.end();
    }
  }

  private void report(CallResult result) {
    try {
      connection.send(new Message.Completed(result));
    } catch (IOException _) {
      Libc.exitAtOnce();
    }
  }

  private void reportStatus(@Nullable NcclRank nccl) throws InterruptedException, IOException {
    while (true) {
      threads.awaitIdle(HEARTBEAT);
      // In this order, so that a message which arrives in between is not reported as handled.
      long count = handled.get();
      connection.send(
          new Message.Status(count, threads.idleTime() != null, nccl == null ? 0 : nccl.steps()));
    }
  }

  private void spawn(RunThreads.Task task) {
    Thread.ofPlatform().daemon().start(() -> guarded(task));
  }

  private void guarded(RunThreads.Task task) {
    try {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        connection.send(
            new Message.Failed(
                e instanceof InputException ? String.valueOf(e.getMessage()) : e.toString()));
        // Closing first could discard the message. The hub ends the run when it has read it.
        linger();
      }
    } catch (IOException | InterruptedException _) {
      Libc.exitAtOnce();
    }
  }
}
