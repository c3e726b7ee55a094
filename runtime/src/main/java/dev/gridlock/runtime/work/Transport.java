package dev.gridlock.runtime.work;

import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.Payload;
import java.io.IOException;
import java.util.List;

/// Allocates buffers, and exchanges their data between the members of a match.
public interface Transport {
  /// Takes calls that have completed.
  interface Receiver {
    void accept(Payload completed) throws InterruptedException, IOException;
  }

  Buffer allocate(int rank, long bytes);

  /// Makes these calls together, `rounds` times over, and blocks until all have completed, which
  /// may be never. The receiver gets each call as soon as its last round has completed.
  void exchange(List<Payload> calls, int rounds, Receiver receiver)
      throws InterruptedException, IOException;

  /// Sends a call on its way. It comes back through the mailbox when it has completed.
  interface Dispatch {
    void send(Payload call, Mailbox<Payload> mailbox) throws InterruptedException, IOException;
  }

  /// An [#exchange] that makes its rounds one after another.
  static void inRounds(
      List<Payload> calls, int rounds, Receiver receiver, RunThreads threads, Dispatch dispatch)
      throws InterruptedException, IOException {
    Mailbox<Payload> mailbox = new Mailbox<>(threads);
    for (int round = 1; round <= rounds; round++) {
      for (Payload call : calls) {
        dispatch.send(call, mailbox);
      }
      collect(calls, mailbox, round == rounds ? receiver : _ -> {});
    }
  }

  /// Waits for each of the calls to come back through the mailbox.
  static void collect(List<Payload> calls, Mailbox<Payload> mailbox, Receiver receiver)
      throws InterruptedException, IOException {
    for (int pending = calls.size(); pending > 0; pending--) {
      receiver.accept(mailbox.take());
    }
  }
}
