package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Trace;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// Finds the steps at which a replay passes lines of its scenario.
public final class Breakpoints {
  private Breakpoints() {}

  /// The steps at which some rank makes a call on one of the lines, enters a function from there,
  /// or has just taken a branch there.
  public static BitSet steps(Playback playback, Set<Integer> lines) {
    BitSet steps = new BitSet();
    if (lines.isEmpty()) {
      return steps;
    }
    Calls calls = playback.trace().calls();
    CallSlots lanes = playback.lanes();
    List<CallSite> sites = calls.sites().values();
    List<List<CallSite>> marked =
        sites.stream()
            .map(site -> site.frames().stream().filter(frame -> isOn(frame, lines)).toList())
            .toList();
    int[] latestBranch = latestBranches(playback.trace().decisions(), lines);
    for (int rank = 0; rank < playback.ranks(); rank++) {
      List<CallSite> before = List.of();
      int branch = Decisions.START;
      for (int slot = lanes.first(rank); slot < lanes.end(rank); slot++) {
        int call = lanes.call(slot);
        int site = calls.siteNumber(call);
        List<CallSite> frames = site == Calls.NONE ? List.of() : marked.get(site);
        boolean arrives =
            !frames.isEmpty() && (isOn(sites.get(site), lines) || !before.containsAll(frames));
        if (arrives || latestBranch[calls.path(call)] != branch) {
          steps.set((int) playback.steps().start(slot));
        }
        before = frames;
        branch = latestBranch[calls.path(call)];
      }
    }
    return steps;
  }

  /// The lines on which a breakpoint can ever stop this replay.
  public static Set<Integer> reachableLines(Trace trace) {
    Set<Integer> lines = new HashSet<>();
    for (CallSite site : trace.calls().sites().values()) {
      site.frames().forEach(frame -> lines.add(frame.location().line()));
    }
    trace.decisions().branches().forEach(branch -> lines.add(branch.location().line()));
    return lines;
  }

  private static boolean isOn(CallSite frame, Set<Integer> lines) {
    return lines.contains(frame.location().line());
  }

  /// For each path, its latest decision on one of the lines.
  private static int[] latestBranches(Decisions decisions, Set<Integer> lines) {
    int[] latest = new int[decisions.size()];
    for (int path = 1; path < latest.length; path++) {
      int line = decisions.branches().get(decisions.branch(path)).location().line();
      latest[path] = lines.contains(line) ? path : latest[decisions.parent(path)];
    }
    return latest;
  }
}
