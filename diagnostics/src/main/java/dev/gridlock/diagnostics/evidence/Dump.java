package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.RankList;
import java.util.Map;

/// One rank's Flight Recorder dump.
///
/// @param rank from the file's name
/// @param members each group's global ranks, by its name, where the dump lists them
/// @param completed for each group by its name, the last completed position that the dump states
public record Dump(
    String file,
    int rank,
    String version,
    Map<String, RankList> members,
    Map<String, String> descriptions,
    Map<String, Integer> completed,
    DumpEntries entries) {
  /// When its first entry was made, in nanoseconds since 1970, or 0.
  public long firstCall() {
    return entries.size() == 0 ? 0 : entries.start(0);
  }

  public long lastCall() {
    return entries.size() == 0 ? 0 : entries.start(entries.size() - 1);
  }
}
