package dev.gridlock.views.picture;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.views.replay.Playback;
import java.util.StringJoiner;

/// What the timeline says about the call under the pointer.
public final class CallTip {
  private CallTip() {}

  public static String of(Playback playback, int call) {
    Calls calls = playback.trace().calls();
    StringJoiner tip = new StringJoiner("\n");
    tip.add("Rank " + calls.rank(call) + ": " + playback.describe(call));
    if (calls.signature(call).count() != Signature.UNKNOWN) {
      tip.add(calls.signature(call).toString());
    }
    Access access = calls.signature(call).access();
    String thread = Labels.thread(calls, call);
    if (!thread.isEmpty()) {
      tip.add(thread);
    }
    switch (calls.operation(call)) {
      case SIGNAL, WAIT_SIGNAL, FENCE, GRID_BARRIER ->
          tip.add(requireNonNull(access).strength().toString());
      default -> StaleMarks.remark(playback, call).ifPresent(tip::add);
    }
    if (calls.state(call) == CallState.PENDING) {
      RankList absent = playback.end().absentFrom(call);
      tip.add("never completes" + (absent.isEmpty() ? "" : ": waits for " + absent.named()));
    } else if (calls.start(call) > 0 && calls.end(call) > calls.start(call)) {
      long nanos = calls.end(call) - calls.start(call);
      tip.add("took " + Labels.duration(nanos, nanos / 100));
    }
    CallSite site = calls.site(call);
    if (site != null) {
      tip.add("at " + Labels.where(site));
    }
    return tip.toString();
  }
}
