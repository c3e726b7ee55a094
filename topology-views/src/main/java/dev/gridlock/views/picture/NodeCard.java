package dev.gridlock.views.picture;

import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// One host: its GPUs, and under them a line for each kind of communicator that stays on the host.
final class NodeCard {
  static final double PADDING = 8;
  static final double LINE = 19;
  static final int MOST_LINES = 4;

  /// The measures that all cards share.
  record Measures(double name, double cellWidth, double cellHeight, int gpus, double status) {
    double width() {
      return 2 * PADDING + name + gpus * cellWidth + status;
    }

    double height(int lines) {
      return 2 * PADDING + cellHeight + lines * LINE - (lines > 0 ? 2 : 0);
    }
  }

  /// A communicator, with the call that some members are in, if any, and who is missing from it.
  private record Local(int number, Communicator communicator, int call, RankList absent) {
    boolean isInUse() {
      return call != Calls.NONE;
    }
  }

  private final PictureContext context;
  private final Theme theme;
  private final Moment moment;
  private final int host;
  private final RankList ranks;

  /// How many ranks of unknown hosts find no seat. Culprits get theirs first.
  private final int hidden;

  private final Measures measures;
  private final Box card;

  NodeCard(PictureContext context, int host, Measures measures, Box card) {
    this.context = context;
    this.host = host;
    this.measures = measures;
    this.card = card;
    theme = context.theme();
    moment = context.moment();
    RankList all = context.playback().hosts().ranks(host);
    hidden = Math.max(0, all.size() - measures.gpus());
    ranks =
        hidden == 0
            ? all
            : RankList.of(
                all.stream()
                    .boxed()
                    .sorted(Comparator.comparing(rank -> !context.playback().isCulprit(rank)))
                    .limit(measures.gpus())
                    .mapToInt(rank -> rank)
                    .toArray());
  }

  /// How many lines the host's communicators take.
  static int lines(Playback playback, int host) {
    long names =
        Arrays.stream(playback.hosts().communicators(host))
            .mapToObj(number -> playback.trace().communicators().get(number).name())
            .distinct()
            .count();
    return (int) Math.min(MOST_LINES, names);
  }

  void paint(Painter painter, Box window) {
    boolean guilty = moment.marks(ranks).contains(Mark.CULPRIT);
    int edge = guilty ? theme.tint(theme.danger, 0.6) : theme.border;
    painter.panel(card, 8, theme.surface, Pen.solid(edge, 1));
    String name =
        hidden == 0
            ? context.playback().hosts().name(host)
            : Words.number(hidden + (long) ranks.size()) + " elsewhere";
    double y = card.y() + PADDING + measures.cellHeight() / 2;
    painter.disc(card.x() + PADDING + 6, y, 4.5, context.hue(ranks.get(0)));
    String shown = TextStyle.STRONG.fit(name, measures.name() - 20);
    painter.text(shown, card.x() + PADDING + 16, y, TextStyle.STRONG, theme.text, Align.LEFT);
    painter.spot(card, (_, _) -> new Spot(name + "\n" + ranks.named(), Selection.of(ranks)));
    int first = (int) Math.max(0, (window.x() - seatX(0)) / measures.cellWidth());
    for (int seat = first; seat < ranks.size() && seatX(seat - 1) < window.right(); seat++) {
      int rank = ranks.get(seat);
      Box cell = Box.around(seatX(seat), y, measures.cellWidth() - 3, measures.cellHeight());
      RankCell.paint(painter, context, rank, cell.snapped(), "");
      painter.spot(cell, (_, _) -> context.spot(rank));
    }
    y += measures.cellHeight() / 2 + LINE / 2 + 2;
    List<List<Local>> lines = lines();
    if (lines.isEmpty() && measures.status() > 0) {
      String hint = TextStyle.SMALL.fit("no communicator stays on this node", card.width() - 32);
      painter.text(hint, card.x() + PADDING + 16, y, TextStyle.SMALL, theme.muted, Align.LEFT);
    }
    for (List<Local> siblings : lines) {
      paintLine(painter, siblings, y, window);
      y += LINE;
    }
  }

  /// The communicators by name, those in use first.
  private List<List<Local>> lines() {
    Map<String, List<Local>> byName = new LinkedHashMap<>();
    for (int number : context.playback().hosts().communicators(host)) {
      Local local = local(number);
      List<Local> siblings =
          byName.computeIfAbsent(local.communicator().name(), _ -> new ArrayList<>());
      // A communicator that was made again takes its predecessor's seats, unless that is in use.
      RankList members = local.communicator().members();
      siblings.removeIf(old -> !old.isInUse() && old.communicator().members().equals(members));
      if (local.isInUse()
          || siblings.stream().noneMatch(old -> old.communicator().members().equals(members))) {
        siblings.add(local);
      }
    }
    return byName.values().stream()
        .sorted(Comparator.comparing(line -> line.stream().noneMatch(Local::isInUse)))
        .limit(MOST_LINES)
        .toList();
  }

  private Local local(int number) {
    Communicator communicator = context.trace().communicators().get(number);
    int call =
        communicator.members().stream()
            .map(moment::call)
            .filter(in -> in != Calls.NONE && context.trace().calls().communicator(in) == number)
            .findFirst()
            .orElse(Calls.NONE);
    return new Local(
        number, communicator, call, call == Calls.NONE ? RankList.EMPTY : moment.absentFrom(call));
  }

  private void paintLine(Painter painter, List<Local> siblings, double y, Box window) {
    Local main =
        Collections.max(
            siblings,
            Comparator.comparingInt((Local local) -> local.absent().size())
                .thenComparing(Local::isInUse));
    String name = TextStyle.CODE.fit(main.communicator().name(), measures.name() - 18);
    int colour = main.isInUse() ? theme.text : theme.muted;
    painter.text(name, card.x() + PADDING + 16, y, TextStyle.CODE, colour, Align.LEFT);
    // Siblings whose members alternate would hide each other on one level.
    boolean woven = siblings.size() > 1 && !isContiguous(main.communicator().members());
    for (int at = 0; at < siblings.size(); at++) {
      paintSeats(painter, siblings.get(at), woven ? y - 3 + at % 2 * 6 : y, window);
    }
    if (main.isInUse()) {
      paintStatus(painter, siblings.stream().filter(Local::isInUse).toList(), y);
    }
  }

  private boolean isContiguous(RankList members) {
    var seats = members.stream().map(ranks::indexOf).summaryStatistics();
    return seats.getMax() - seats.getMin() + 1 == members.size();
  }

  /// The calls on a line and who is missing from them. On the first line, the calls may go above.
  private void paintStatus(Painter painter, List<Local> inUse, double y) {
    String operation =
        inUse.stream()
            .map(local -> context.trace().calls().operation(local.call()).toString())
            .distinct()
            .collect(joining(", "));
    RankList absent = RankList.union(inUse.stream().map(Local::absent).toList());
    String missing = absent.isEmpty() ? "" : Labels.named(absent, 7) + " missing";
    double x = seatX(measures.gpus() - 0.5) + 6;
    double room = card.right() - PADDING - x;
    if (missing.isEmpty()) {
      painter.text(
          TextStyle.SMALL.fit(operation, room), x, y, TextStyle.SMALL, theme.muted, Align.LEFT);
      return;
    }
    if (TextStyle.SMALL.width(missing) > room) {
      missing = Words.count(absent.size(), "rank") + " missing";
    }
    if (y < card.y() + measures.height(1)) {
      painter.text(
          TextStyle.SMALL.fit(operation + ":", room),
          x,
          y - 15,
          TextStyle.SMALL,
          theme.muted,
          Align.LEFT);
    }
    painter.text(
        TextStyle.SMALL.fit(missing, room), x, y, TextStyle.SMALL, alarm(absent), Align.LEFT);
  }

  private void paintSeats(Painter painter, Local local, double y, Box window) {
    RankList members = local.communicator().members();
    var seats = members.stream().map(ranks::indexOf).summaryStatistics();
    double from = seatX(seats.getMin());
    double to = seatX(seats.getMax());
    Box span = new Box(from - 9, y - 8, to - from + 18, 16).snapped();
    if (local.number() == context.selection().communicator()) {
      painter.outline(span, 8, Pen.solid(theme.accent, 1));
    }
    int idle = Theme.mix(theme.surface, theme.muted, 0.55);
    int entered = local.absent().isEmpty() ? theme.accent : theme.warning;
    painter.fill(new Box(from, Math.rint(y) - 1, to - from, 2).snapped(), 0, theme.border);
    for (int member = 0; member < members.size(); member++) {
      int rank = members.get(member);
      double x = seatX(ranks.indexOf(rank));
      if (x < window.x() - 8 || x > window.right() + 8) {
        continue;
      }
      if (local.absent().contains(rank)) {
        painter.disc(x, y, 6, theme.surface);
        painter.ring(x, y, 6, Pen.solid(alarm(local.absent()), 2));
      } else if (isIn(rank, local)) {
        painter.disc(x, y, 5, entered);
      } else {
        painter.fill(Box.around(x, y, 4, 4).snapped(), 0, idle);
      }
    }
    painter.spot(span, (_, _) -> spot(local));
  }

  private boolean isIn(int rank, Local local) {
    return local.isInUse()
        && (context.trace().calls().operation(local.call()).role() == Operation.Role.COLLECTIVE
            || (moment.call(rank) != Calls.NONE
                && context.trace().calls().communicator(moment.call(rank)) == local.number()));
  }

  /// Being late is not alarming until somebody is blamed for it.
  private int alarm(RankList absent) {
    return moment.marks(absent).contains(Mark.CULPRIT) ? theme.danger : theme.muted;
  }

  private Spot spot(Local local) {
    RankList members = local.communicator().members();
    String tip = local.communicator().name() + ": " + members.named();
    if (local.isInUse()) {
      tip += "\nin " + context.playback().describe(local.call());
    }
    if (!local.absent().isEmpty()) {
      tip += "\n" + local.absent().does("is", "are") + " missing";
    }
    return new Spot(tip, Selection.of(members).on(local.number()));
  }

  private double seatX(double seat) {
    return card.x() + PADDING + measures.name() + (seat + 0.5) * measures.cellWidth();
  }
}
