package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// The driver or CUDA reports a hardware error on one of the job's GPUs.
///
/// @param standing as a fault, the error must be tied to the process or to the rank that the
///   waiting leads to; a kernel log goes back weeks. As a last resort, it is enough that the job
///   used the GPU.
record GpuFault(Standing standing) implements Rule {
  /// Other codes, such as 13, 31, 43 and 45, come from the program or from cleaning up after it.
  private static final Map<String, String> HARDWARE =
      Map.ofEntries(
          Map.entry("48", "an uncorrectable memory error"),
          Map.entry("61", "a microcontroller error"),
          Map.entry("62", "a microcontroller halt"),
          Map.entry("64", "a failed memory repair"),
          Map.entry("74", "an NVLink error"),
          Map.entry("79", "a fall off the bus"),
          Map.entry("94", "a contained memory error"),
          Map.entry("95", "an uncontained memory error"),
          Map.entry("109", "a context switch timeout"),
          Map.entry("119", "a GSP timeout"),
          Map.entry("120", "a GSP error"),
          Map.entry("140", "an unrecovered memory error"),
          Map.entry("149", "an NVLink error"));

  private static String code(Observation xid) {
    return xid.value().substring(xid.value().indexOf(' ') + 1);
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    if (seen.progressed()) {
      return List.of();
    }
    RankList suspects = seen.analysis().report().culprits();
    List<Observation> faults = new ArrayList<>();
    for (Observation xid : seen.all(FactType.XID)) {
      List<Observation> users = users(seen, xid);
      List<Observation> suspected =
          users.stream().filter(user -> suspects.contains(user.rank())).toList();
      List<Observation> fitting =
          suspected.isEmpty() && standing == Standing.LAST_RESORT ? users : suspected;
      // With dumps alone, nothing says which GPU a rank has.
      boolean possible =
          !seen.has(FactType.BUS)
              && (standing == Standing.LAST_RESORT
                  || (!suspects.isEmpty()
                      && seen.analysis().report().findings().stream().allMatch(GpuFault::isHalt)));
      if (HARDWARE.containsKey(code(xid)) && (xid.rank() >= 0 || possible || !fitting.isEmpty())) {
        faults.add(
            xid.rank() >= 0 || fitting.size() != 1
                ? xid
                : new Observation(
                    xid.kind(),
                    fitting.getFirst().rank(),
                    fitting.getFirst().host(),
                    xid.name(),
                    xid.value(),
                    null,
                    xid.at()));
      }
    }
    List<Citation> evidence =
        new ArrayList<>(
            RuleContext.cite(faults, xid -> "Xid " + code(xid) + " is " + HARDWARE.get(code(xid))));
    String what =
        faults.isEmpty() ? "an uncorrectable error" : HARDWARE.get(code(faults.getFirst()));
    evidence.addAll(
        RuleContext.cite(seen.all(FactType.GPU_ERROR), _ -> "CUDA reports a hardware error"));
    faults.addAll(seen.all(FactType.GPU_ERROR));
    if (faults.isEmpty()) {
      return List.of();
    }
    RankList culprits = RuleContext.ranks(faults).isEmpty() ? suspects : RuleContext.ranks(faults);
    return List.of(
        seen.finding(
            Cause.GPU_FAULT,
            seen.stopped() && standing == Standing.FAULT && !RuleContext.ranks(faults).isEmpty()
                ? Confidence.PROVEN
                : Confidence.LIKELY,
            (culprits.isEmpty() ? "A GPU" : "The GPU of " + culprits.named())
                + ValueGroups.on(RuleContext.hosts(faults))
                + " failed with "
                + what
                + ".",
            culprits,
            RuleContext.hosts(faults),
            evidence,
            "Drain the host and restart the job elsewhere. Reset the GPU, and run `dcgmi diag -r 3` before it is used again."));
  }

  private static boolean isHalt(Finding finding) {
    return finding.cause() == Cause.STALLED_RANK || finding.cause() == Cause.DEAD_RANK;
  }

  /// The ranks whose GPU has this bus id, on the line's host if that is known.
  private static List<Observation> users(RuleContext seen, Observation xid) {
    return seen.all(FactType.BUS).stream()
        .filter(
            bus ->
                xid.value().startsWith(bus.value() + " ")
                    && (xid.host().isEmpty() || xid.host().equals(bus.host())))
        .toList();
  }

  @Override
  public List<Note> notes(RuleContext seen) {
    return seen.all(FactType.XID).stream()
        .limit(1)
        .map(
            xid ->
                new Note(
                    "The kernel logged Xid "
                        + code(xid)
                        + ValueGroups.on(RuleContext.hosts(List.of(xid)))
                        + (HARDWARE.containsKey(code(xid))
                            ? ", a hardware error that nothing ties to this job."
                            : ", which does not point to broken hardware."),
                    xid.at()))
        .toList();
  }
}
