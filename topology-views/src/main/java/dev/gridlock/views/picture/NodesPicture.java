package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Hosts;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A card for each host. Where they do not all fit, the hosts with a culprit come first.
public final class NodesPicture implements Picture {
  private static final double GAP = 8;
  private static final double STATUS = 116;

  /// This many hosts stand for all when the cards are measured.
  private static final int SAMPLE = 64;

  private final PictureContext context;
  private final Hosts hosts;
  private final int[] order;
  private final int guilty;
  private final NodeCard.Measures measures;
  private final int columns;
  private final Box first;
  private final Sheet sheet;

  private NodesPicture(PictureContext context) {
    this.context = context;
    hosts = context.playback().hosts();
    BitSet blamed = context.playback().hostsAtFault();
    guilty = blamed.cardinality();
    int[] all = IntStream.range(0, hosts.count()).filter(host -> hosts.size(host) > 0).toArray();
    int[] sorted =
        IntStream.concat(blamed.stream(), Arrays.stream(all).filter(host -> !blamed.get(host)))
            .toArray();
    int[] sample = Arrays.copyOf(sorted, Math.min(SAMPLE, sorted.length));
    int lines =
        Arrays.stream(sample).map(host -> NodeCard.lines(context.playback(), host)).max().orElse(0);
    // Ranks whose host is not known get a card no wider than a real host's.
    int gpus =
        Arrays.stream(all)
            .filter(host -> host < context.trace().roster().hosts().size())
            .map(hosts::size)
            .max()
            .orElse(1);

    Box window =
        new Box(0, 0, context.width(), Math.max(40, context.height() - Legend.HEIGHT)).snapped();
    double room = window.width() - GAP;
    double name = nameWidth(sample);
    double status = lines == 0 ? 0 : STATUS;
    double widest =
        Math.max(
            40,
            TextStyle.STRONG.width(
                    "0".repeat(Integer.toString(context.playback().ranks() - 1).length()))
                + 29);
    double fixed = 2 * NodeCard.PADDING + name + GAP;
    columns = (int) Math.clamp(room / (fixed + status + gpus * widest * 0.75), 1, all.length);
    double card = room / columns;
    status = Math.min(status, Math.max(92, card - fixed - gpus * widest));
    double cell = Math.clamp((card - fixed - status) / gpus, 16, widest + 24);
    int rows = Math.ceilDiv(all.length, columns);
    double spare =
        (window.height() - GAP) / rows
            - GAP
            - new NodeCard.Measures(name, cell, 0, gpus, status).height(lines);
    measures =
        new NodeCard.Measures(
            name, cell, Math.clamp(spare, cell < widest ? 29 : 24, 38), gpus, status);

    double width = Math.max(measures.width(), Math.min(card - GAP, measures.width() + 60));
    double height = Math.floor(measures.height(lines));
    double across = columns * (width + GAP) + GAP;
    double down = rows * (height + GAP) + GAP;
    first =
        new Box(
            GAP + Math.max(0, window.width() - across) / 2,
            GAP + Math.max(0, window.height() - down) / 2,
            width,
            height);
    sheet = new Sheet(window, across, down, 1, 1);
    order = down <= window.height() + height / 2 ? all : sorted;
  }

  public static Picture of(PictureContext context) {
    return context.trace().roster().hosts().isEmpty()
        ? context.hint(
            "The hosts are not known",
            "The evidence does not say where the job ran. A log made with NCCL_DEBUG=INFO would.")
        : new NodesPicture(context);
  }

  private double nameWidth(int[] sample) {
    double widest = 0;
    for (int host : sample) {
      widest = Math.max(widest, TextStyle.STRONG.width(hosts.name(host)));
      for (int number : hosts.communicators(host)) {
        widest =
            Math.max(
                widest, TextStyle.CODE.width(context.trace().communicators().get(number).name()));
      }
    }
    return Math.min(widest, context.width() / 4) + 24;
  }

  @Override
  public Sheet sheet() {
    return sheet;
  }

  @Override
  public Box naturalSize() {
    return new Box(
        0,
        0,
        Math.min(context.width(), Math.max(340, sheet.width())),
        Math.min(context.height(), sheet.height() + Legend.HEIGHT));
  }

  @Override
  public @Nullable Box interest() {
    int rank = context.selection().rank();
    return rank < 0 ? null : card(indexOf(hosts.of(rank)));
  }

  @Override
  public Target neighbour(int dx, int dy) {
    int rank = Math.max(0, context.selection().rank());
    int index = indexOf(hosts.of(rank));
    RankList mates = hosts.ranks(order[index]);
    int seat = mates.indexOf(rank) + dx;
    boolean leaves = seat < 0 || seat >= mates.size();
    int other = index + dy * columns + (leaves ? dx : 0);
    if (other < 0 || other >= order.length) {
      return context.moment().select(rank);
    }
    RankList ranks = hosts.ranks(order[other]);
    seat = !leaves ? Math.min(seat, ranks.size() - 1) : dx > 0 ? 0 : ranks.size() - 1;
    return context.moment().select(ranks.get(seat));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box window = sheet.window();
    int from = columns * (int) Math.max(0, (viewport.top() - first.y()) / (first.height() + GAP));
    painter.clipped(
        window,
        () -> {
          for (int index = from; index < order.length; index++) {
            Box card = viewport.shown(card(index)).snapped();
            if (card.y() >= window.bottom()) {
              break;
            }
            new NodeCard(context, order[index], measures, card).paint(painter, window);
          }
        });
    paintLegend(painter);
  }

  private void paintLegend(Painter painter) {
    Theme theme = context.theme();
    Legend legend = new Legend(painter, context);
    if (sheet.height() > sheet.window().height() + first.height() / 2) {
      String all = Words.count(order.length, "node");
      legend.note(
          guilty == 0 || guilty == order.length
              ? all
              : all
                  + ", the "
                  + (guilty == 1 ? "one" : Words.number(guilty))
                  + " with a culprit first");
    }
    if (measures.status() == 0) {
      legend.note("No communicator stays on one node");
      return;
    }
    legend
        .key("entered", box -> painter.disc(box.centreX(), box.centreY(), 5, theme.warning))
        .key("missing", box -> painter.outline(box, 6, Pen.solid(theme.danger, 2)))
        .key("member", box -> painter.fill(box.inset(4), 0, theme.muted));
  }

  private Box card(int index) {
    int row = index / columns;
    return new Box(
        first.x() + index % columns * (first.width() + GAP),
        first.y() + row * (first.height() + GAP),
        first.width(),
        first.height());
  }

  private int indexOf(int host) {
    int index = 0;
    while (order[index] != host) {
      index++;
    }
    return index;
  }
}
