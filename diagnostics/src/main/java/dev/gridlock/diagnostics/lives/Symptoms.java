package dev.gridlock.diagnostics.lives;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.catalogue.LogSignature;
import dev.gridlock.diagnostics.catalogue.LogSignature.Role;
import dev.gridlock.diagnostics.catalogue.Match;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/// Tells the errors that follow from another process's fault from those that are a process's own.
final class Symptoms {
  private static final Set<String> TYPES =
      Stream.of(
              FactType.TIMEOUT,
              FactType.WATCHDOG_ABORTED,
              FactType.PEER_LOST,
              FactType.RDMA_RETRIES,
              FactType.CONNECT_FAILED,
              FactType.TRUNCATED,
              FactType.BOOTSTRAP_GARBLED,
              FactType.VERSIONS_DIFFER)
          .map(FactType::code)
          .collect(toSet());

  /// Thousands of ranks raise the same exception.
  private final Map<String, Optional<LogSignature>> exceptions = new HashMap<>();

  /// Whether the process was communicating, and another let it down.
  boolean isVictims(Fact fact) {
    return TYPES.contains(fact.name()) || row(fact).filter(LogSignature::marksVictim).isPresent();
  }

  boolean isConsequence(Fact fact) {
    return isVictims(fact)
        || fact.is(FactType.STOPPED_BY_LAUNCHER)
        || row(fact)
            .filter(row -> row.role() == Role.ENDING || row.blames() == LogSignature.Blames.PEER)
            .isPresent();
  }

  private Optional<LogSignature> row(Fact fact) {
    return fact.is(FactType.EXCEPTION)
        ? exceptions.computeIfAbsent(
            fact.value(), text -> Catalogue.installed().matchException(text).map(Match::row))
        : Optional.empty();
  }
}
