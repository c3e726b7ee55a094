package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import java.util.List;
import java.util.Map;

/// One answer of NCCL's `ncclras` client.
///
/// @param json whether it lists every rank; the text lists only the odd ones out
/// @param tallies by the hash of their communicator
public record RasReport(Location at, boolean json, Map<String, List<Tally>> tallies) {

  /// A member of a communicator, known by its address and process id.
  public record Member(int position, Emitter process) {}

  /// `ranks` members have launched `count` operations of one kind. Some are `listed`.
  public record Tally(
      Operation operation, long count, int ranks, List<Member> listed, Location at) {}
}
