package dev.gridlock.diagnostics.calls;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// How the logged calls of different ranks can be lined up.
enum Alignment {
  /// Every line is there, so the n-th call meets the n-th.
  BY_POSITION,
  /// `opCount` numbers every call, so a lost line does no harm.
  BY_LAUNCH,
  NONE;

  static Alignment of(TraceBuilder builder, List<NcclProcess> processes) {
    Optional<NcclProcess> sequel = sequel(builder, processes);
    if (sequel.isPresent()) {
      builder.gaps.add(
          "The logged calls were not compared, because a log is in several parts, such as "
              + sequel.get().first().file()
              + ". Join them into one file, the oldest first.");
      return NONE;
    }
    // NCCL prints its version first, so a file that has it has its start.
    Set<String> announced =
        builder.evidence.facts(FactType.VERSION).stream()
            .map(version -> version.at().file())
            .collect(toSet());
    if (processes.stream()
        .allMatch(
            process -> numbersEveryCall(process) && (!announced.isEmpty() || !hasTwins(process)))) {
      return BY_LAUNCH;
    }
    Map<String, Integer> lastLines = new HashMap<>();
    for (NcclProcess process : processes) {
      LoggedCalls calls = process.calls();
      lastLines.merge(
          process.first().file(), calls.size() == 0 ? 0 : calls.line(calls.size() - 1), Math::max);
    }
    // A line that is cut off at the end of its file shifts no other.
    Optional<Location> lost =
        builder.evidence.facts(FactType.CALLS_LOST).stream()
            .map(Fact::at)
            .filter(
                at ->
                    at.line() <= lastLines.getOrDefault(at.file(), 0)
                        || at.excerpt().contains("[repeated"))
            .findFirst();
    boolean fromStart =
        processes.stream()
            .allMatch(process -> isFromStart(process, announced.contains(process.first().file())));
    if (lost.isEmpty() && fromStart) {
      return BY_POSITION;
    }
    builder.gaps.add(
        "The logged calls were not compared, because "
            + lost.map(at -> "some of their lines are torn or folded (first at " + at + ")")
                .orElse("the log's start is missing")
            + ". Give each process a file of its own: NCCL_DEBUG_FILE=nccl.%h.%p.log.");
    return NONE;
  }

  private static boolean isFromStart(NcclProcess process, boolean announced) {
    BitSet met = new BitSet();
    LoggedCalls calls = process.calls();
    for (int call = 0; call < calls.size(); call++) {
      int handle = calls.handle(call);
      if (!met.get(handle)
          && process.handles().get(handle).created() == null
          && !(announced && calls.launch(call) == 0)) {
        return false;
      }
      met.set(handle);
    }
    return true;
  }

  private static boolean numbersEveryCall(NcclProcess process) {
    int[] next = new int[process.handles().size()];
    LoggedCalls calls = process.calls();
    for (int call = 0; call < calls.size(); call++) {
      if (calls.launch(call) < next[calls.handle(call)]
          || calls.signature(call).operation().role() != Operation.Role.COLLECTIVE) {
        return false;
      }
      next[calls.handle(call)] = calls.launch(call) + 1;
    }
    return true;
  }

  /// A second log of a rank that ends elsewhere than the one in use, as when logs are rotated.
  private static Optional<NcclProcess> sequel(TraceBuilder builder, List<NcclProcess> used) {
    Map<Integer, NcclProcess> byRank = new HashMap<>();
    used.forEach(process -> byRank.put(builder.identities.rank(process), process));
    return builder.evidence.processes().stream()
        .filter(
            process ->
                process.calls().size() > 0
                    && !isFromStart(process, false)
                    && !lastCall(byRank.getOrDefault(builder.identities.rank(process), process))
                        .equals(lastCall(process)))
        .findFirst();
  }

  private static List<Object> lastCall(NcclProcess process) {
    LoggedCalls calls = process.calls();
    int last = calls.size() - 1;
    return last < 0 ? List.of() : List.of(calls.launch(last), calls.signature(last));
  }

  /// Whether two of its communicators have lost the lines that tell them apart.
  private static boolean hasTwins(NcclProcess process) {
    Set<Integer> sizes = new HashSet<>();
    return process.handles().stream()
        .anyMatch(handle -> handle.created() == null && !sizes.add(handle.size));
  }
}
