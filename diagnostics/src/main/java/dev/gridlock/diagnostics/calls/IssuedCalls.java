package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.simulator.trace.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Works out the states in dumps that retire a call as soon as it is issued, as those of PyTorch's
/// hook and of torchcomms do. A collective can have finished only if every member has issued it.
final class IssuedCalls {
  private IssuedCalls() {}

  /// Reopens the collectives that some dump lacks.
  ///
  /// @param stuck whether the job is known to have stopped, so that the last common one may be open
  static void reopen(List<Dump> all, boolean stuck) {
    List<Dump> dumps = all.stream().filter(dump -> dump.entries().isIssuedOnly()).toList();
    Map<String, Integer> common = new HashMap<>();
    Map<String, Integer> furthest = new HashMap<>();
    for (Dump dump : dumps) {
      Map<String, Integer> last = new HashMap<>();
      collectives(dump)
          .forEach(
              entry ->
                  last.put(dump.entries().kind(entry).group(), dump.entries().sequence(entry)));
      last.forEach((group, sequence) -> common.merge(group, sequence, Math::min));
      last.forEach((group, sequence) -> furthest.merge(group, sequence, Math::max));
    }
    boolean level = common.equals(furthest);
    for (Dump dump : dumps) {
      DumpEntries entries = dump.entries();
      collectives(dump)
          .filter(
              entry ->
                  entries.sequence(entry) > common.getOrDefault(entries.kind(entry).group(), 0)
                      || (stuck && level && entry == entries.size() - 1))
          .forEach(entries::reopen);
    }
  }

  private static IntStream collectives(Dump dump) {
    return IntStream.range(0, dump.entries().size())
        .filter(
            entry ->
                dump.entries().kind(entry).signature().operation().role()
                    != Operation.Role.POINT_TO_POINT);
  }
}
