package dev.gridlock.runtime.cluster;

import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.host.HostTransport;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;

/// The hub's end of one worker. The worker counts as busy from each message that it is sent until
/// it reports that it has dealt with all of them.
final class RemoteRank implements AutoCloseable {
  /// A worker reports several times a second.
  private static final Duration SILENCE = Duration.ofSeconds(30);

  private final int rank;
  private final Connection connection;
  private final WorkerProcesses processes;
  private final HostTransport matches;
  private final RunThreads threads;
  private final Backend.Listener listener;
  private final Mailbox<String> answers;

  // Guarded by this.
  private long sent;
  private long steps;
  private boolean busy;
  private boolean gone;

  RemoteRank(
      WorkerAcceptor.AcceptedWorker accepted,
      WorkerProcesses processes,
      HostTransport matches,
      RunThreads threads,
      Backend.Listener listener) {
    this.rank = accepted.hello().rank();
    this.connection = accepted.connection();
    this.processes = processes;
    this.matches = matches;
    this.threads = threads;
    this.listener = listener;
    this.answers = new Mailbox<>(threads);
  }

  void start(Message.Start start) throws IOException {
    connection.expectWithin(WorkerAcceptor.PATIENCE);
    connection.send(start);
  }

  /// Returns the worker's NCCL version.
  String awaitReady() throws IOException {
    Message answer = connection.receive();
    if (answer instanceof Message.Failed failed) {
      throw failure(failed);
    }
    connection.expectWithin(SILENCE);
    return ((Message.Done) answer).answer();
  }

  String perform(RankCommand command, boolean blocks) throws InterruptedException {
    try {
      countSent();
      connection.send(new Message.Perform(command));
    } catch (IOException _) {
      // The listening thread finds the worker gone, and reports it.
    }
    return blocks ? answers.take() : "";
  }

  void listen() {
    threads.start(this::receiveAll);
  }

  private void receiveAll() throws InterruptedException {
    try {
      while (true) {
        handle(threads.whileIdle(this::nextNews));
      }
    } catch (SocketTimeoutException _) {
      listener.lost(rank, "gave no sign of life for " + SILENCE.toSeconds() + " s");
    } catch (IOException _) {
      if (!Thread.currentThread().isInterrupted()) {
        listener.lost(rank, processes.ending(rank));
      }
    } finally {
      close();
    }
  }

  /// A heartbeat without news must not restart the watchdog's clock.
  private Message nextNews() throws IOException {
    Message message = connection.receive();
    while (message instanceof Message.Status status && !isNews(status)) {
      message = connection.receive();
    }
    return message;
  }

  private synchronized boolean isNews(Message.Status status) {
    return status.steps() != steps || isBusy(status) != busy;
  }

  private synchronized boolean isBusy(Message.Status status) {
    return !status.idle() || status.handled() < sent;
  }

  private void handle(Message message) throws IOException, InterruptedException {
    switch (message) {
      case Message.Status status -> update(status);
      case Message.Done done -> answers.put(done.answer());
      case Message.Completed completed -> listener.completed(completed.result());
      case Message.Offer offer -> meet(offer.rankCall());
      case Message.Refused refused -> {
        // Wait briefly, so that a peer's death that caused this is reported first.
        Thread.sleep(Duration.ofSeconds(1));
        listener.refused(rank, refused.error());
      }
      case Message.Failed failed -> throw failure(failed);
      default -> throw new IllegalStateException("a worker sent " + message);
    }
  }

  private InputException failure(Message.Failed failed) {
    return new InputException("rank " + rank + ": " + failed.reason());
  }

  private void meet(RankCall rankCall) throws IOException, InterruptedException {
    Payload payload = new Payload(rankCall, bytes -> matches.allocate(rank, bytes));
    connection.receive(payload.input(), rankCall.inputBytes());
    threads.start(() -> matches.exchange(List.of(payload), 1, this::deliver));
  }

  private void deliver(Payload payload) throws InterruptedException {
    try (payload) {
      countSent();
      connection.send(
          new Message.Deliver(payload.rankCall()),
          payload.output(),
          payload.rankCall().outputBytes());
    } catch (IOException _) {
      // As in perform.
    }
  }

  private synchronized void countSent() {
    sent++;
    setBusy(true);
  }

  private synchronized void update(Message.Status status) {
    steps = status.steps();
    setBusy(isBusy(status));
  }

  private void setBusy(boolean wanted) {
    boolean now = wanted && !gone;
    if (now && !busy) {
      threads.begin();
    } else if (!now && busy) {
      threads.end();
    }
    busy = now;
  }

  @Override
  public synchronized void close() {
    gone = true;
    setBusy(false);
    connection.close();
  }
}
