package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Adds facts to the evidence. Of a message that one source keeps repeating, only the first few are
/// kept.
final class FactSink {
  private static final int MAX_REPEATS = 4;

  private static final Set<FactType> TROUBLE =
      EnumSet.of(
          FactType.TIMEOUT, FactType.PEER_LOST, FactType.TRUNCATED, FactType.ERROR, FactType.EXIT);

  private final Evidence evidence;
  private final Runnable onTrouble;
  private final Map<Emitter, Map<String, List<String>>> values = new HashMap<>();

  private final Set<String> ofLastLine = new HashSet<>();

  private int current;
  private @Nullable Release version;

  FactSink(Evidence evidence, Runnable onTrouble) {
    this.onTrouble = onTrouble;
    this.evidence = evidence;
  }

  void add(FactType type, String value, Line line) {
    add(Fact.of(type, value, line.emitter(), line.at()));
  }

  void add(FactType type, String value, Emitter subject, Line line) {
    add(Fact.of(type, value, subject, line.at()));
  }

  /// Whether the line that is being read has given a fact of this type.
  boolean has(FactType type, Line line) {
    return current == line.number() && ofLastLine.contains(type.code());
  }

  /// Whether it has given any message.
  boolean hasAny(Line line) {
    return current == line.number() && !ofLastLine.isEmpty();
  }

  boolean hasException(int line) {
    return current == line && ofLastLine.contains(FactType.EXCEPTION.code());
  }

  /// The last line that gave a fact.
  int lastLine() {
    return current;
  }

  /// NCCL's version, as the file last stated it.
  @Nullable Release version() {
    return version;
  }

  private void remember(Fact fact) {
    if (fact.at().line() > current) {
      current = fact.at().line();
      ofLastLine.clear();
    }
    if (fact.at().line() == current
        && fact.kind() == Observation.Kind.MESSAGE
        && !fact.is(FactType.LINES_FOLDED)
        && !fact.is(FactType.DEFECT_CUE)) {
      ofLastLine.add(fact.name());
    }
    if (fact.is(FactType.VERSION)) {
      version = Release.parse(fact.value()).orElse(null);
    }
  }

  void add(Fact fact) {
    remember(fact);
    List<String> known =
        values
            .computeIfAbsent(fact.emitter(), _ -> new HashMap<>())
            .computeIfAbsent(fact.name(), _ -> new ArrayList<>(1));
    boolean news = known.size() < MAX_REPEATS && !known.contains(fact.value());
    if (news && TROUBLE.stream().anyMatch(fact::is)) {
      onTrouble.run();
    }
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
