package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.DataType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The data movement of one match. Every collective and every message comes down to transfers of
/// one kind, so that is all that a backend has to implement.
public record Plan(DataType type, Reduction reduction, List<Transfer> transfers) {
  /// Combines the sources element by element and writes the result to every destination.
  public record Transfer(List<Place> sources, List<Place> destinations, long bytes) {
    /// The sources, then the destinations.
    public List<Place> places() {
      List<Place> places = new ArrayList<>(sources);
      places.addAll(destinations);
      return places;
    }

    public Transfer slice(long start, long end) {
      return new Transfer(shifted(sources, start), shifted(destinations, start), end - start);
    }

    private static List<Place> shifted(List<Place> places, long by) {
      return by == 0
          ? places
          : places.stream().map(place -> new Place(place.buffer(), place.offset() + by)).toList();
    }
  }

  /// A byte offset in a buffer.
  public record Place(Buffer buffer, long offset) {}

  /// Settles and plans all parts of a match, given in the order of their seats.
  public static Plan of(List<Payload> members) throws InterruptedException {
    List<Part> parts = Settlement.of(members.stream().map(Payload::part).toList());
    DataType type = parts.getFirst().type();
    Map<Piece.Label, Transfer> transfers = new LinkedHashMap<>();
    for (int seat = 0; seat < members.size(); seat++) {
      Payload member = members.get(seat);
      member.settle(parts.get(seat));
      for (Piece piece : member.part().inputs()) {
        transferOf(piece, type, transfers)
            .sources()
            .add(new Place(member.input(), piece.offset() * type.bytes()));
      }
      for (Piece piece : member.part().outputs()) {
        transferOf(piece, type, transfers)
            .destinations()
            .add(new Place(member.output(), piece.offset() * type.bytes()));
      }
    }
    return new Plan(
        type,
        parts.getFirst().reduction(),
        transfers.values().stream().filter(transfer -> transfer.bytes() > 0).toList());
  }

  private static Transfer transferOf(
      Piece piece, DataType type, Map<Piece.Label, Transfer> transfers) {
    long bytes = piece.count() * type.bytes();
    Transfer transfer =
        transfers.computeIfAbsent(
            piece.label(), _ -> new Transfer(new ArrayList<>(1), new ArrayList<>(1), bytes));
    if (transfer.bytes() != bytes) {
      throw new IllegalStateException("pieces of " + piece.label() + " differ in size");
    }
    return transfer;
  }
}
