package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Gloo retires an operation that failed just like one that finished. A rank's last operation must
/// have failed if another member never made it, or made another one.
final class GlooFailures {
  private record Last(Dump dump, int entry) {
    int sequence() {
      return dump.entries().sequence(entry);
    }

    Signature signature() {
      return dump.entries().kind(entry).signature();
    }
  }

  private GlooFailures() {}

  static void reopen(List<Dump> dumps, DumpGroups groups) {
    Map<Integer, List<Last>> lasts = new HashMap<>();
    for (Dump dump : dumps) {
      DumpEntries entries = dump.entries();
      Set<String> met = new HashSet<>();
      boolean gloo = entries.kinds().stream().anyMatch(DumpEntries.Kind::gloo);
      for (int entry = gloo ? entries.size() - 1 : -1; entry >= 0; entry--) {
        DumpEntries.Kind kind = entries.kind(entry);
        if (kind.gloo() && met.add(kind.group())) {
          lasts
              .computeIfAbsent(groups.number(dump, kind.group()), _ -> new ArrayList<>())
              .add(new Last(dump, entry));
        }
      }
    }
    for (List<Last> members : lasts.values()) {
      int lowest = members.stream().mapToInt(Last::sequence).min().orElseThrow();
      boolean disputed =
          members.stream()
                  .filter(last -> last.sequence() == lowest)
                  .map(last -> last.signature().operation() + " " + last.signature().count())
                  .distinct()
                  .count()
              > 1;
      for (Last last : members) {
        if ((last.sequence() > lowest || disputed)
            && last.entry() == last.dump().entries().size() - 1) {
          last.dump().entries().reopen(last.entry());
        }
      }
    }
  }
}
