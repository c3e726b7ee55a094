package dev.gridlock.runtime.dryrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// A call as a rank posts it to the [Hub].
///
/// @param number counts the rank's calls
/// @param stream 0 for a call that is on none, as on gloo
/// @param peer a position in the group: of the root, or of a message's other end; else negative
/// @param fused whether it is part of a batch
/// @param madeUp whether its values stem from a tensor that was not computed
/// @param shares its values, for all members or for each; none if they are too many. Those of a
///   reduction are 64 bits wide.
record Post(
    int number,
    int communicator,
    int stream,
    int peer,
    Signature signature,
    boolean fused,
    boolean madeUp,
    boolean floating,
    List<ByteBuffer> shares) {

  /// By the numbers of the capture file.
  private static final List<String> REDUCTIONS =
      List.of(
          "", "max", "min", "sum", "prod", "", "band", "", "bor", "", "bxor", "", "", "", "avg");

  static Post read(ByteBuffer message) {
    int number = message.getInt();
    int communicator = message.getInt();
    int stream = message.getInt();
    long elements = message.getLong();
    int elementBytes = message.getInt();
    int peer = message.getInt();
    int tag = message.getInt();
    String reduction = REDUCTIONS.get(message.getInt());
    boolean fused = message.get() != 0;
    boolean madeUp = message.get() != 0;
    boolean floating = message.get() != 0;
    long[] counts = new long[message.getInt()];
    Arrays.setAll(counts, _ -> message.getLong());
    Operation operation = Words.parse(Operation.class, "operation", text(message));
    String type = text(message);
    // As the reader of capture files does, so that both find the same disagreements.
    if (elements >= 0 && !type.matches("|(?:u?int|b?float)\\d+")) {
      elements *= elementBytes;
      type = Signature.BYTES;
    }
    List<ByteBuffer> shares = new ArrayList<>();
    while (message.hasRemaining()) {
      shares.add(blob(message));
    }
    boolean collective = operation.role() == Operation.Role.COLLECTIVE;
    int half = counts.length / 2;
    return new Post(
        number,
        communicator,
        stream,
        peer,
        new Signature(
            operation,
            elements,
            half > 0 ? Signature.BYTES : type,
            reduction,
            collective ? Math.max(peer, Signature.UNKNOWN) : Signature.UNKNOWN,
            tag,
            half > 0 ? Counts.of(Arrays.copyOf(counts, half)) : null,
            half > 0 ? Counts.of(Arrays.copyOfRange(counts, half, counts.length)) : null),
        fused,
        madeUp,
        floating,
        shares);
  }

  static String text(ByteBuffer message) {
    return UTF_8.decode(blob(message)).toString();
  }

  private static ByteBuffer blob(ByteBuffer message) {
    int length = message.getInt();
    ByteBuffer blob = message.slice(message.position(), length).order(ByteOrder.LITTLE_ENDIAN);
    message.position(message.position() + length);
    return blob;
  }
}
