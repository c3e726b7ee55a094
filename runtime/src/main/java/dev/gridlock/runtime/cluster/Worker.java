package dev.gridlock.runtime.cluster;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.cuda.Driver;
import dev.gridlock.runtime.cuda.Gpu;
import dev.gridlock.runtime.nccl.NcclException;
import dev.gridlock.runtime.nccl.NcclLibrary;
import dev.gridlock.runtime.nccl.NcclRank;
import dev.gridlock.runtime.work.Activity;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.Cleanup;
import dev.gridlock.runtime.work.Lanes;
import dev.gridlock.runtime.work.Order;
import dev.gridlock.runtime.work.Outcome;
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

/// The process of one rank. It carries out the hub's orders, and ends the moment the hub is gone.
public final class Worker {
  private static final Duration HEARTBEAT = Duration.ofMillis(200);

  /// Ctrl-C reaches the workers too. They outlive it briefly, so the hub sees no ranks die.
  private static final Duration SIGNAL_GRACE = Duration.ofSeconds(2);

  private final Assignment assignment;
  private final Link link;
  private final Activity activity = new Activity();
  private final AtomicLong handled = new AtomicLong();
  private final BlockingQueue<Order> ncclOrders = new LinkedBlockingQueue<>();

  private Worker(Assignment assignment, Link link) {
    this.assignment = assignment;
    this.link = link;
  }

  /// A worker that the hub has started.
  public static void main(String[] arguments) throws IOException {
    Link link = Link.connect(Invitation.parse(System.in.readAllBytes()));
    new Worker(JsonMapper.shared().readValue(arguments[0], Assignment.class), link).serve();
  }

  /// Turns a process that a launcher started into a worker. This ends the process, with status 0:
  /// the verdict is for rank 0 to give.
  public static void join(Launcher launcher, BackendKind backend, @Nullable Path ncclLibrary) {
    Assignment assignment =
        new Assignment(
            launcher.rank(), launcher.localRank(), launcher.spansHosts(), backend, ncclLibrary);
    new Worker(assignment, findHub(launcher)).serve();
  }

  /// The file may not be there yet, or be left from an earlier run.
  private static Link findHub(Launcher launcher) {
    long deadline = System.nanoTime() + Reception.PATIENCE.toNanos();
    while (true) {
      try {
        return Link.connect(Invitation.parse(Files.readAllBytes(launcher.rendezvous())));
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
          Message.Start start = (Message.Start) link.receive();
          NcclRank nccl =
              start.backend() == BackendKind.NCCL
                  ? startNccl(requireNonNull(gpu), start.sharers())
                  : null;
          link.send(new Message.Done(nccl == null ? "" : nccl.version()));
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
        assignment.backend() == BackendKind.HOST
            ? "not asked"
            : NcclLibrary.refusal(assignment.ncclLibrary()).orElse("");
    Gpu gpu =
        refusal.isEmpty() ? Driver.gpus().get(assignment.localRank() % Driver.gpus().size()) : null;
    link.send(
        new Message.Hello(
            assignment.rank(),
            Libc.hostName(),
            gpu == null ? "" : gpu.uuid(),
            gpu == null ? "" : gpu.name(),
            refusal));
    return gpu;
  }

  private NcclRank startNccl(Gpu gpu, int sharers) {
    Libc.printToStandardError();
    if (!assignment.spansHosts()) {
      Libc.setDefault("NCCL_SOCKET_IFNAME", "lo");
    }
    if (sharers > 1) {
      // NCCL refuses two ranks on one GPU, unless it takes them to be on different hosts.
      Libc.set("NCCL_HOSTID", "gridlock-rank-" + assignment.rank());
      Libc.setDefault("NCCL_IB_DISABLE", "1");
    }
    NcclRank nccl = new NcclRank(gpu, sharers, assignment.ncclLibrary());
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
        link.send(new Message.Done(nccl.perform(ncclOrders.take())));
      }
    } catch (NcclException e) {
      link.send(new Message.Refused(String.valueOf(e.getMessage())));
    }
  }

  private void receiveAll(boolean onNccl) throws IOException, InterruptedException {
    Relay relay = new Relay(link, activity);
    Lanes lanes = new Lanes(assignment.rank(), activity, relay, relay, this::report);
    while (true) {
      Message message = link.receive();
      activity.begin();
      handled.incrementAndGet();
      switch (message) {
        case Message.Perform(Order.Launch launch) when !(onNccl && launch.onDevice()) ->
            lanes.add(launch);
        case Message.Perform(Order order) -> ncclOrders.add(order);
        case Message.Deliver delivery -> relay.receive(delivery);
        default -> throw new IllegalStateException("the hub sent " + message);
      }
      activity.end();
    }
  }

  private void report(Outcome outcome) {
    try {
      link.send(new Message.Completed(outcome));
    } catch (IOException _) {
      Libc.exitAtOnce();
    }
  }

  private void reportStatus(@Nullable NcclRank nccl) throws InterruptedException, IOException {
    while (true) {
      activity.awaitIdle(HEARTBEAT);
      // In this order, so that a message which arrives in between cannot pass for dealt with.
      long count = handled.get();
      link.send(
          new Message.Status(count, activity.idleTime() != null, nccl == null ? 0 : nccl.steps()));
    }
  }

  private void spawn(Activity.Task task) {
    Thread.ofPlatform().daemon().start(() -> guarded(task));
  }

  private void guarded(Activity.Task task) {
    try {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        link.send(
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
