package dev.gridlock.simulator.teams;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.simulator.trace.TeamSlots.Use;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// The finding for a job that runs out of team slots.
public final class TeamExhaustion {
  private TeamExhaustion() {}

  public static Optional<Candidate> in(Trace trace) {
    TeamSlots slots = trace.teamSlots();
    TeamSlots.Shortage shortage = slots == null ? null : slots.shortage();
    if (slots == null || shortage == null) {
      return Optional.empty();
    }
    RankList ranks = RankList.sorted(new IntArrayList(shortage.ranks()));
    CallSite site = trace.calls().site(shortage.call());
    Operation operation = trace.calls().operation(shortage.call());
    boolean fatal = shortage.wanted() == Use.DUPLICATE;
    String when =
        operation == Operation.NVSHMEM_INIT
            ? "inside nvshmem_init, before the program has a team of its own"
            : "in " + operation + ", after " + Words.count(shortage.teamsBefore(), "team");
    String need =
        slots.needed() == 0 ? "takes more without end" : "needs " + Words.number(slots.needed());
    String effect =
        fatal
            ? "no slot is left for a duplicate, so "
                + ranks.does("exits", "exit")
                + " with status 255"
            : "no slot is left, so this fails on " + ranks.named() + " and gives no team";
    return Optional.of(
        new Candidate(
            Cause.TEAM_EXHAUSTION,
            Basis.CALLS,
            Set.of(),
            "NVSHMEM runs out of team slots %s: it has %s, and the job %s."
                .formatted(when, Words.number(slots.capacity()), need),
            ranks,
            trace.roster().hostsOf(ranks),
            trace.roster().ranksThatAre(RankState.BLOCKED).without(ranks),
            site == null ? List.of() : List.of(new Citation(site.location(), effect)),
            explanation(
                slots,
                trace.calls().signatures().values().stream()
                    .anyMatch(each -> each.operation() == Operation.DESTROY)),
            fix(slots)));
  }

  private static List<String> explanation(TeamSlots slots, boolean destroys) {
    List<String> steps = new ArrayList<>();
    if (slots.requested() > 0 && slots.requested() != slots.capacity()) {
      steps.add(
          "NVSHMEM_MAX_TEAMS is %d, which NVSHMEM raises to its minimum of %d here."
              .formatted(slots.requested(), slots.capacity()));
    }
    if (hasDuplicates(slots)) {
      steps.add(
          "With NVLS, a team of peer-connected PEs takes %d slots: its own, and a duplicate for each further thread block."
              .formatted(slots.perTeam()));
    }
    if (destroys && hasDuplicates(slots)) {
      steps.add("Destroying a team does not free its duplicates, so keep a team and use it again.");
    }
    if (slots.needed() > 0) {
      TeamSlots.Row fullest =
          Collections.max(
              slots.rows(), Comparator.comparingInt(row -> row.spans().getLast().end()));
      Map<Use, Integer> taken = new EnumMap<>(Use.class);
      fullest.spans().forEach(span -> taken.merge(span.use(), span.count(), Integer::sum));
      List<String> parts = new ArrayList<>();
      taken.forEach((use, count) -> parts.add(Words.count(count, noun(use))));
      int unused = slots.needed() - taken.values().stream().mapToInt(count -> count).sum();
      if (unused > 0) {
        parts.add(Words.count(unused, "slot") + " that other PEs have taken");
      }
      steps.add(
          "At its fullest, rank %d has %s."
              .formatted(fullest.ranks().getFirst(), Words.series(parts, "and")));
    }
    return steps;
  }

  /// What one slot with this use holds.
  public static String noun(Use use) {
    return switch (use) {
      case BUILT_IN -> "built-in team";
      case TEAM -> "team";
      case DUPLICATE -> "duplicate";
      case INTERNAL -> "internal team";
    };
  }

  private static boolean hasDuplicates(TeamSlots slots) {
    return slots.rows().stream()
        .flatMap(row -> row.spans().stream())
        .anyMatch(span -> span.use() == Use.DUPLICATE);
  }

  private static String fix(TeamSlots slots) {
    if (slots.needed() == 0) {
      return "Make fewer teams, or use them again: no value of NVSHMEM_MAX_TEAMS that was tried is enough.";
    }
    return "Set NVSHMEM_MAX_TEAMS=%d, the smallest value that fits.".formatted(slots.needed())
        + (hasDuplicates(slots)
            ? " A lower NVSHMEM_MAX_CTAS takes fewer duplicates, at the price of slower collectives."
            : "");
  }
}
