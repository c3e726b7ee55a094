package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.DataType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The data movement of one match. Every collective and every message comes down to transfers of
/// one kind, so that is all that a backend has to implement.
public record TransferPlan(DataType type, Reduction reduction, List<Transfer> transfers) {
  /// Combines the sources element by element and writes the result to every destination.
  public record Transfer(List<BufferOffset> sources, List<BufferOffset> destinations, long bytes) {
    /// The sources, then the destinations.
    public List<BufferOffset> offsets() {
      List<BufferOffset> offsets = new ArrayList<>(sources);
      offsets.addAll(destinations);
      return offsets;
    }

    public Transfer slice(long start, long end) {
      return new Transfer(shifted(sources, start), shifted(destinations, start), end - start);
    }

    private static List<BufferOffset> shifted(List<BufferOffset> offsets, long by) {
      return by == 0
          ? offsets
          : offsets.stream().map(at -> new BufferOffset(at.buffer(), at.offset() + by)).toList();
    }
  }

  /// A byte offset in a buffer.
  public record BufferOffset(Buffer buffer, long offset) {}

  /// Plans all calls of a match, given in the order of their positions.
  public static TransferPlan of(List<Payload> members) throws InterruptedException {
    List<RankCall> rankCalls = ReceiveSizes.of(members.stream().map(Payload::rankCall).toList());
    DataType type = rankCalls.getFirst().type();
    Map<Segment.Label, Transfer> transfers = new LinkedHashMap<>();
    for (int position = 0; position < members.size(); position++) {
      Payload member = members.get(position);
      member.settle(rankCalls.get(position));
      for (Segment segment : member.rankCall().inputs()) {
        transferOf(segment, type, transfers)
            .sources()
            .add(new BufferOffset(member.input(), segment.offset() * type.bytes()));
      }
      for (Segment segment : member.rankCall().outputs()) {
        transferOf(segment, type, transfers)
            .destinations()
            .add(new BufferOffset(member.output(), segment.offset() * type.bytes()));
      }
    }
    return new TransferPlan(
        type,
        rankCalls.getFirst().reduction(),
        transfers.values().stream().filter(transfer -> transfer.bytes() > 0).toList());
  }

  private static Transfer transferOf(
      Segment segment, DataType type, Map<Segment.Label, Transfer> transfers) {
    long bytes = segment.count() * type.bytes();
    Transfer transfer =
        transfers.computeIfAbsent(
            segment.label(), _ -> new Transfer(new ArrayList<>(1), new ArrayList<>(1), bytes));
    if (transfer.bytes() != bytes) {
      throw new IllegalStateException("pieces of " + segment.label() + " differ in size");
    }
    return transfer;
  }
}
