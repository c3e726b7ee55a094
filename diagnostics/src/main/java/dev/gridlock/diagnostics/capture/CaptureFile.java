package dev.gridlock.diagnostics.capture;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// One process's recording: its latest calls, all that it has not finished, and what they refer to.
public final class CaptureFile {
  static final int TALLY_BYTES = 32;

  /// The calls of a large job are kept to about this many, by leaving out each rank's oldest.
  private static final int CALLS_PER_JOB = 1 << 22;

  private static final int LEAST_CALLS = 256;

  /// The messages that this process sent to, or received from, one member with one tag.
  public record Flow(long communicator, int peer, int tag, boolean sent) {}

  private final String file;
  private final CaptureHeader header;
  private final Definitions facts;
  private final Map<Flow, Long> forgotten = new HashMap<>();
  private final ByteBuffer calls;
  private boolean moved;

  public static boolean recognises(String head) {
    return head.startsWith(CaptureHeader.MAGIC);
  }

  /// Reads a capture file, which its process may still be writing.
  public CaptureFile(String file, InputStream in) throws IOException {
    this.file = file;
    header = CaptureHeader.read(in);
    facts = new Definitions(section(in, header.factsSize()).limit(header.factsUsed()));
    ByteBuffer tallies = section(in, header.tallySlots() * TALLY_BYTES);
    for (int at = 0; at < tallies.limit(); at += TALLY_BYTES) {
      if (tallies.getLong(at + 16) > 0) {
        forgotten.put(
            new Flow(
                tallies.getLong(at),
                tallies.getInt(at + 8),
                tallies.getInt(at + 12),
                tallies.get(at + 24) == 's'),
            tallies.getLong(at + 16));
      }
    }
    calls = inOrder(section(in, header.ringSlots() * CapturedCall.BYTES));
  }

  static ByteBuffer section(InputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    if (in.readNBytes(bytes, 0, length) < length) {
      throw new IOException("it is cut off");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private ByteBuffer inOrder(ByteBuffer ring) {
    int[] slots =
        IntStream.range(0, header.ringSlots())
            .map(slot -> slot * CapturedCall.BYTES)
            .filter(at -> ring.getLong(at) != 0)
            .toArray();
    IntArrays.mergeSort(slots, (a, b) -> Long.compare(ring.getLong(a), ring.getLong(b)));
    int oldest = slots.length - Math.max(LEAST_CALLS, CALLS_PER_JOB / Math.max(1, header.size()));
    IntArrayList kept = new IntArrayList();
    for (int i = 0; i < slots.length; i++) {
      CapturedCall call = new CapturedCall(ring, slots[i]);
      // Its facts are newer than those that were read.
      if (call.number() > header.calls()) {
        moved = true;
      } else if (i >= oldest || !call.hasEnded()) {
        kept.add(call.at());
      } else if (call.isMessage()) {
        forgotten.merge(
            new Flow(
                call.communicator(),
                call.peer(),
                call.tag(),
                call.role() == CapturedCall.Role.SEND),
            1L,
            Long::sum);
      }
    }
    ByteBuffer ordered = ByteBuffer.allocate(kept.size() * CapturedCall.BYTES).order(ring.order());
    kept.forEach(at -> ordered.put(ring.slice(at, CapturedCall.BYTES)));
    return ordered;
  }

  public String file() {
    return file;
  }

  public CaptureHeader header() {
    return header;
  }

  public Definitions facts() {
    return facts;
  }

  public int size() {
    return calls.limit() / CapturedCall.BYTES;
  }

  /// In the order in which they were made.
  public CapturedCall call(int index) {
    return new CapturedCall(calls, index * CapturedCall.BYTES);
  }

  public Stream<CapturedCall> calls() {
    return IntStream.range(0, size()).mapToObj(this::call);
  }

  /// "MPI_Bcast".
  public String function(CapturedCall call) {
    return facts.get(call.site()) instanceof Definition.Caller caller
        ? caller.function()
        : "an unknown call";
  }

  /// Whether the hook in Python recorded it.
  public boolean isTorch(CapturedCall call) {
    return function(call).startsWith("torch.");
  }

  /// How many messages of each flow came before the calls that are left.
  public Map<Flow, Long> forgotten() {
    return forgotten;
  }

  public boolean hasLostCalls() {
    return size() < header.calls();
  }

  /// Whether [#forgotten] accounts for every lost message.
  public boolean isTallied() {
    return !header.has(CaptureHeader.Trait.TALLIES_FULL)
        && !header.has(CaptureHeader.Trait.RING_FULL)
        && !(moved && hasLostCalls());
  }

  /// Whether the process asked MPI where it runs.
  public boolean askedPlace() {
    return facts()
        .all(Definition.Caller.class)
        .map(Definition.Caller::function)
        .anyMatch(
            name -> name.equals("MPI_Comm_split_type") || name.equals("MPI_Get_processor_name"));
  }
}
