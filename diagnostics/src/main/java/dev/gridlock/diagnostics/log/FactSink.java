package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Files facts. Of a message that one source keeps repeating, only the first few are kept.
final class FactSink {
  private static final int MAX_REPEATS = 4;

  private final Evidence evidence;
  private final Map<Emitter, Map<String, List<String>>> values = new HashMap<>();

  FactSink(Evidence evidence) {
    this.evidence = evidence;
  }

  void add(FactType sign, String value, Line line) {
    add(Fact.of(sign, value, line.emitter(), line.at()));
  }

  void add(FactType sign, String value, Emitter subject, Line line) {
    add(Fact.of(sign, value, subject, line.at()));
  }

  void add(Fact fact) {
    List<String> known =
        values
            .computeIfAbsent(fact.emitter(), _ -> new HashMap<>())
            .computeIfAbsent(fact.name(), _ -> new ArrayList<>(1));
    boolean news = known.size() < MAX_REPEATS && !known.contains(fact.value());
    if (news) {
      known.add(fact.value());
    }
    if (news || fact.is(FactType.STACK) || fact.is(FactType.RESTART)) {
      evidence.facts().add(fact);
    }
  }

  /// A process starts with the id of one that has ended: what it says is news again.
  void forget(Emitter emitter) {
    values.remove(emitter);
  }
}
