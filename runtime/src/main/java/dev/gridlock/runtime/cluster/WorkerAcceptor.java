package dev.gridlock.runtime.cluster;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.RankList;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/// Accepts the connections of a run's workers. It listens on loopback unless the job spans hosts,
/// and only until all have connected.
final class WorkerAcceptor implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  record AcceptedWorker(Message.Hello hello, Connection connection) {}

  private final ServerSocket server;
  private final HubCredentials credentials;
  private final int ranks;
  private final SortedMap<Integer, AcceptedWorker> acceptedWorkers = new TreeMap<>();
  private boolean admitted;
  private boolean closed;

  WorkerAcceptor(int ranks, boolean spansHosts) throws IOException {
    this.ranks = ranks;
    this.server =
        new ServerSocket(0, ranks + 50, spansHosts ? null : InetAddress.getLoopbackAddress());
    this.credentials = HubCredentials.to(server);
    Thread.startVirtualThread(this::listen);
  }

  HubCredentials credentials() {
    return credentials;
  }

  private void listen() {
    try {
      while (true) {
        Socket socket = server.accept();
        // A foreign client that sends nothing must not block the workers.
        Thread.startVirtualThread(() -> greet(socket));
      }
    } catch (IOException _) {
      // Closed.
    }
  }

  private void greet(Socket socket) {
    try {
      Connection connection = Connection.accept(socket, credentials.secret());
      if (!(connection.receive() instanceof Message.Hello hello
          && position(new AcceptedWorker(hello, connection)))) {
        connection.close();
      }
    } catch (IOException _) {
      // A foreign client, or a dead worker, whose absence is reported later.
    }
  }

  private synchronized boolean position(AcceptedWorker accepted) {
    int rank = accepted.hello().rank();
    notifyAll();
    return !closed
        && rank >= 0
        && rank < ranks
        && acceptedWorkers.putIfAbsent(rank, accepted) == null;
  }

  synchronized void awaitWorkers(int count, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (acceptedWorkers.size() < count && System.nanoTime() - deadline < 0) {
      wait(100);
    }
  }

  /// Waits for all workers, and returns them by rank.
  ///
  /// @param check runs now and then, and throws to stop waiting
  synchronized List<AcceptedWorker> admitAll(Runnable check) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (acceptedWorkers.size() < ranks) {
      check.run();
      if (System.nanoTime() - deadline > 0) {
        RankList absent =
            RankList.of(
                IntStream.range(0, ranks)
                    .filter(rank -> !acceptedWorkers.containsKey(rank))
                    .toArray());
        throw new InputException(
            "%s did not join within %d s; every host must see the same folder (or --rendezvous file) and reach this one at %s"
                .formatted(
                    absent.named(),
                    PATIENCE.toSeconds(),
                    Words.series(credentials.addresses(), "or")));
      }
      wait(100);
    }
    admitted = true;
    return List.copyOf(acceptedWorkers.values());
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (!admitted) {
      acceptedWorkers.values().forEach(accepted -> accepted.connection().close());
    }
    server.close();
  }
}
