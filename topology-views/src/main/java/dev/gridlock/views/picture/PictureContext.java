package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.paint.Placeholder;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Hosts;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Selection;
import java.util.StringJoiner;

/// What a picture shows, in which colours and at what size.
public record PictureContext(
    Moment moment, Selection selection, Theme theme, double width, double height) {
  public Playback playback() {
    return moment.playback();
  }

  public Trace trace() {
    return moment.trace();
  }

  public Placeholder hint(String title, String detail) {
    return new Placeholder(title, detail, theme, width, height);
  }

  /// The colour of the rank's node.
  int hue(int rank) {
    return theme.hue(trace().roster().host(rank));
  }

  /// The members of the selected communicator.
  RankList members() {
    return selection.communicator() == Communicator.NONE
        ? RankList.EMPTY
        : trace().communicators().get(selection.communicator()).members();
  }

  /// Describes and selects a rank.
  Spot spot(int rank) {
    Hosts hosts = playback().hosts();
    StringJoiner tip = new StringJoiner("\n");
    tip.add(
        "Rank "
            + rank
            + " on "
            + hosts.name(hosts.of(rank))
            + (moment.mark(rank) == Mark.CULPRIT ? ", at fault" : ""));
    int call = moment.call(rank);
    String state = Words.label(moment.state(rank));
    tip.add(call == Calls.NONE ? state : state + " in " + playback().describe(call));
    RankList absent = call == Calls.NONE ? RankList.EMPTY : moment.absentFrom(call);
    if (!absent.isEmpty()) {
      tip.add("waits for " + absent.named());
    }
    CallSite site = moment.site(rank);
    if (site != null) {
      tip.add("at " + Labels.where(site));
    }
    return new Spot(tip.toString(), moment.select(rank));
  }
}
