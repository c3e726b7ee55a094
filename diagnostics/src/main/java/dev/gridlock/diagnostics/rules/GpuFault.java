package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/// The driver or CUDA reports a hardware error on one of the job's GPUs. A kernel log goes back
/// weeks, so an error explains other faults only if it is tied to a process, or to the rank that
/// the waiting leads to.
final class GpuFault implements Rule {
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
  public List<Candidate> candidates(RuleContext job) {
    if (job.progressed()) {
      return List.of();
    }
    RankList suspects = job.analysis().report().culprits();
    List<Observation> tied = new ArrayList<>(job.all(FactType.GPU_ERROR));
    List<Observation> possible = new ArrayList<>();
    for (Observation xid :
        job.all(FactType.XID).stream().filter(each -> HARDWARE.containsKey(code(each))).toList()) {
      List<Observation> users = users(job, xid);
      List<Observation> suspected =
          users.stream().filter(user -> suspects.contains(user.rank())).toList();
      // Without NCCL's log, nothing says which GPU a rank has.
      boolean onHost = !job.has(FactType.BUS) && job.trace().roster().hosts().contains(xid.host());
      if (xid.rank() >= 0 || !suspected.isEmpty()) {
        tied.addFirst(of(xid, suspected));
      } else if (onHost
          && job.trace().roster().hostsOf(suspects).contains(xid.host())
          && job.analysis().candidates().stream().allMatch(GpuFault::isHalt)) {
        tied.addFirst(xid);
      } else if (onHost || !users.isEmpty() || isAllThereIs(job)) {
        possible.add(of(xid, users));
      }
    }
    List<Observation> faults = tied.isEmpty() ? possible : tied;
    if (faults.isEmpty()) {
      return List.of();
    }
    Function<Observation, String> what =
        fault ->
            fault.name().equals(FactType.XID.code())
                ? HARDWARE.getOrDefault(code(fault), "")
                : "an uncorrectable error";
    RankList culprits =
        RuleContext.ranks(faults).isEmpty() && !tied.isEmpty()
            ? suspects
            : RuleContext.ranks(faults);
    return List.of(
        job.candidate(
                Cause.GPU_FAULT,
                tied.isEmpty() ? Basis.CIRCUMSTANCE : Basis.REPORTED_FAULT,
                job.stopped() && !RuleContext.ranks(tied).isEmpty()
                    ? Set.of()
                    : Set.of(Doubt.INFERRED_CAUSE),
                (culprits.isEmpty() ? "A GPU" : "The GPU of " + culprits.named())
                    + ValueGroups.on(RuleContext.hosts(faults))
                    + " failed with "
                    + what.apply(faults.getFirst())
                    + ".",
                culprits,
                RuleContext.hosts(faults),
                RuleContext.cite(
                    faults,
                    fault ->
                        (fault.name().equals(FactType.XID.code())
                                ? "Xid " + code(fault) + " is "
                                : "CUDA reports ")
                            + what.apply(fault)),
                "Drain the host and restart the job elsewhere. Reset the GPU, and run `dcgmi diag -r 3` before it is used again.")
            .since(job.onset(faults)));
  }

  /// The same, said of the one rank that uses the GPU.
  private static Observation of(Observation xid, List<Observation> users) {
    return xid.rank() >= 0 || users.size() != 1
        ? xid
        : xid.with(users.getFirst().rank(), users.getFirst().host(), xid.value());
  }

  /// Whether the user gave only a kernel log.
  private static boolean isAllThereIs(RuleContext job) {
    return job.trace().observations().stream()
        .allMatch(
            each ->
                each.at() == null
                    || Stream.of(
                            FactType.XID,
                            FactType.OOM_KILL,
                            FactType.GPU_MODEL,
                            FactType.OUTPUT,
                            FactType.PROGRESS)
                        .anyMatch(type -> type.code().equals(each.name())));
  }

  private static boolean isHalt(Candidate candidate) {
    return candidate.cause() == Cause.STALLED_RANK || candidate.cause() == Cause.DEAD_RANK;
  }

  /// The ranks whose GPU has this bus id, on the line's host if that is known.
  private static List<Observation> users(RuleContext job, Observation xid) {
    return job.all(FactType.BUS).stream()
        .filter(
            bus ->
                xid.value().startsWith(bus.value() + " ")
                    && (xid.host().isEmpty() || xid.host().equals(bus.host())))
        .toList();
  }

  @Override
  public List<Note> notes(RuleContext job) {
    return job.all(FactType.XID).stream()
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
