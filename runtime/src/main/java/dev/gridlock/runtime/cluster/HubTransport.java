package dev.gridlock.runtime.cluster;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.host.HostMemory;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.runtime.work.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// A worker's transport: it sends each call's input to the hub and gets the output back.
final class HubTransport implements Transport {
  private record Offered(Payload payload, Mailbox<Payload> mailbox) {}

  private final Connection connection;
  private final RunThreads threads;
  private final HostMemory memory = new HostMemory();
  private final Map<Integer, Offered> offered = new ConcurrentHashMap<>();

  HubTransport(Connection connection, RunThreads threads) {
    this.connection = connection;
    this.threads = threads;
  }

  @Override
  public Buffer allocate(int rank, long bytes) {
    return memory.allocate(bytes);
  }

  @Override
  public void exchange(List<Payload> calls, int rounds, Receiver receiver)
      throws InterruptedException, IOException {
    Transport.inRounds(calls, rounds, receiver, threads, this::offer);
  }

  private void offer(Payload call, Mailbox<Payload> mailbox)
      throws InterruptedException, IOException {
    offered.put(call.rankCall().call(), new Offered(call, mailbox));
    connection.send(new Message.Offer(call.rankCall()), call.input(), call.rankCall().inputBytes());
  }

  /// Reads the output that follows the message.
  void receive(Message.Deliver delivery) throws IOException, InterruptedException {
    Offered call = requireNonNull(offered.remove(delivery.rankCall().call()));
    call.payload().settle(delivery.rankCall());
    connection.receive(call.payload().output(), delivery.rankCall().outputBytes());
    call.mailbox().put(call.payload());
  }
}
