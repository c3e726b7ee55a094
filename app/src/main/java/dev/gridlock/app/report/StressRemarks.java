package dev.gridlock.app.report;

import dev.gridlock.runtime.Run;
import dev.gridlock.runtime.cuda.Stress;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.ordering.Handshake;
import dev.gridlock.simulator.trace.Strength;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// What a run of a scenario with teams or signals has tried for real, and what it has only
/// modelled.
final class StressRemarks {
  private StressRemarks() {}

  static List<String> of(Run run) {
    List<String> remarks = new ArrayList<>();
    if (run.trace().teamSlots() != null) {
      remarks.add("Team slots were counted by Gridlock's model; NVSHMEM itself did not run.");
    }
    if (run.trace().hasAccesses()) {
      remarks.add(
          "The ranks waited for their signals on the host. Whether a read can be stale comes from the memory model"
              + (run.backend() != BackendKind.CUDA
                  ? "; `--backend cuda` also tries each signal and wait on a GPU."
                  : run.stress().isEmpty()
                      ? ". No signal hands data to another block, so none was tried on the GPU."
                      : "."));
    }
    run.stress().forEach(result -> remarks.add(remark(result)));
    return remarks;
  }

  private static String remark(Stress.Result result) {
    Handshake handshake = result.handshake();
    String tried = "Tried on the GPU: " + handshake + ". ";
    if (result.stale() > 0) {
      return tried
          + "Stale reads observed: %s in %s."
              .formatted(Words.number(result.stale()), Words.number(result.reads()));
    }
    boolean narrow =
        Stream.of(handshake.before(), handshake.signal(), handshake.await(), handshake.after())
            .anyMatch(each -> each.scope() == Strength.Reach.GPU);
    return tried
        + "Stale reads not observed in "
        + Words.number(result.reads())
        + " reads, which proves nothing about other hardware or another load."
        + (narrow && handshake.distance() == Strength.Reach.SYSTEM
            ? " Both threads were on one GPU, where GPU scope is enough."
            : "");
  }

  static Map<String, Object> json(Stress.Result result) {
    return Json.object(
        "signal", result.handshake().signalSite().toString(),
        "wait", result.handshake().waitSite().toString(),
        "description", result.handshake().toString(),
        "result", result.stale() > 0 ? "observed" : "not observed",
        "reads", result.reads(),
        "stale_reads", result.stale(),
        "placements",
            result.tallies().stream()
                .map(
                    tally ->
                        Json.object(
                            "placement", tally.placement(),
                            "reads", tally.reads(),
                            "stale_reads", tally.stale(),
                            "timed_out", tally.timedOut()))
                .toList());
  }
}
