package dev.gridlock.diagnostics.explain;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/// Says what a stalled rank does, from its stack.
final class StallWording {
  private StallWording() {}

  static Candidate of(Candidate root, Trace trace) {
    int rank = root.culprits().get(0);
    if (FactType.UNRESPONSIVE.in(trace).anyMatch(line -> line.rank() == rank)) {
      return root.reworded(
          Words.capitalised(root.culprits().does("is", "are"))
              + " frozen: alive, but no longer making calls.",
          Stream.concat(
                  FactType.UNRESPONSIVE
                      .in(trace)
                      .filter(line -> line.rank() == rank)
                      .map(line -> new Citation(requireNonNull(line.at()), "this is rank " + rank)),
                  root.evidence().stream())
              .toList(),
          root.explanation(),
          "It did not react to SIGTERM either, so it was stopped (SIGSTOP, a debugger), or hung in a driver or on a file system. Look at its state in `ps` and at its host's `dmesg`.");
    }
    List<CallSite> stacks =
        FactType.STACK
            .in(trace)
            .filter(stack -> stack.rank() == rank)
            .map(Observation::stack)
            .filter(Objects::nonNull)
            .toList();
    StackPosition position =
        stacks.stream()
            .map(StackPosition::of)
            .filter(each -> each.activity() != FrameTable.Activity.HELPER)
            .reduce((_, later) -> later)
            .orElse(null);
    if (position == null || root.summary().contains("have finished")) {
      return root;
    }
    FrameTable.Row row = position.row();
    String doing =
        row != null && !row.doing().isEmpty()
            ? row.doing() + ", in "
            : position.activity() == FrameTable.Activity.GPU_WAIT
                ? "waits for its own GPU, in "
                : "stands in ";
    List<Citation> evidence = new ArrayList<>(root.evidence());
    evidence.removeIf(cited -> cited.text().startsWith("rank " + rank + " stands here"));
    stacks.stream()
        .filter(stack -> StackPosition.of(stack).activity() == FrameTable.Activity.HELPER)
        // A forked worker also has the frames of its parent, further out.
        .flatMap(
            stack ->
                stack.frames().stream()
                    .takeWhile(frame -> !frame.equals(StackPosition.of(stack).site())))
        .filter(frame -> !frame.isInLibrary())
        .findFirst()
        .ifPresent(
            worker ->
                evidence.addFirst(
                    new Citation(
                        worker.location(),
                        "one of its workers stands here, in " + worker.function())));
    CallSite own = position.site().own();
    if (!own.location().file().isEmpty()) {
      evidence.addFirst(
          new Citation(own.location(), "rank " + rank + " stands here, in " + own.function()));
    }
    // What the kernel says of a process matters more than where it stands.
    boolean halted =
        FactType.HALTED
            .in(trace)
            .anyMatch(
                state -> root.evidence().stream().anyMatch(cited -> cited.at().equals(state.at())));
    if (halted) {
      return root.reworded(root.summary(), evidence, root.explanation(), root.fix());
    }
    return root.reworded(
        Words.capitalised(root.culprits().does("has", "have"))
            + " stopped making calls: "
            + (root.culprits().size() == 1 ? "it " : "rank " + rank + " ")
            + doing
            + position
            + ".",
        evidence,
        root.explanation(),
        row != null && !row.fix().isEmpty()
            ? row.fix()
            : "Find out why that line does not return."
                + (usesGpus(trace)
                    ? " If it touches a tensor on the GPU, an earlier kernel may never end; CUDA_LAUNCH_BLOCKING=1 shows which."
                    : "")
                + " If the work is only slow, share it out or raise the timeout.");
  }

  private static boolean usesGpus(Trace trace) {
    return trace.communicators().stream()
        .anyMatch(group -> group.kind() == Communicator.Kind.DEVICE);
  }
}
