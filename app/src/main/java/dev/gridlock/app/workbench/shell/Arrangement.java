package dev.gridlock.app.workbench.shell;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.ui.View;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import javafx.geometry.Orientation;

/// How the panes are docked.
public sealed interface Arrangement {
  /// Panes behind one another.
  record Tabs(List<View> views, View front) implements Arrangement {}

  /// Parts beside or above one another, with the dividers as shares of the whole.
  record Split(Orientation orientation, List<Arrangement> parts, List<Double> dividers)
      implements Arrangement {}

  /// A wide window has room to show the timeline beside the wait-for graph.
  static Arrangement usual(boolean wide) {
    Arrangement left =
        split(
            Orientation.VERTICAL,
            wide ? 0.64 : 0.68,
            tabs(View.EDITOR, View.EVIDENCE, View.WHAT_IF, View.LINKS),
            tabs(View.PROBLEMS, View.INSPECTOR, View.STACKS));
    Arrangement places =
        split(
            Orientation.HORIZONTAL,
            0.5,
            tabs(View.GRID),
            tabs(View.NODES, View.TRAFFIC, View.TEAMS));
    Arrangement waits =
        wide
            ? split(
                Orientation.VERTICAL,
                0.44,
                tabs(View.WAITS, View.COMPARE, View.VERSUS),
                tabs(View.TIMELINE))
            : tabs(View.WAITS, View.TIMELINE, View.COMPARE, View.VERSUS);
    Arrangement right = split(Orientation.VERTICAL, wide ? 0.38 : 0.56, places, waits);
    return split(Orientation.HORIZONTAL, 0.4, left, right);
  }

  static Arrangement tabs(View... views) {
    return new Tabs(List.of(views), views[0]);
  }

  /// What was stored under the key, if that is complete and makes sense.
  static Optional<Arrangement> load(Settings settings, String key) {
    try {
      Arrangement stored = read(settings, key);
      List<View> views = stored.views();
      return views.size() == Set.copyOf(views).size() ? Optional.of(stored) : Optional.empty();
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      return Optional.empty();
    }
  }

  /// The panes, from left to right and top to bottom.
  default List<View> views() {
    return switch (this) {
      case Tabs tabs -> tabs.views();
      case Split split -> split.parts().stream().flatMap(part -> part.views().stream()).toList();
    };
  }

  /// Writes `HORIZONTAL 0.4` or `TABS GRID EDITOR GRID` under the key, and parts under `key.0` on.
  default void store(Settings settings, String key) {
    settings.forget(key);
    switch (this) {
      case Tabs(List<View> views, View front) ->
          settings.set(
              key, "TABS " + front + " " + views.stream().map(View::name).collect(joining(" ")));
      case Split(Orientation orientation, List<Arrangement> parts, List<Double> dividers) -> {
        settings.set(key, orientation + dividers.stream().map(at -> " " + at).collect(joining()));
        for (int part = 0; part < parts.size(); part++) {
          parts.get(part).store(settings, key + "." + part);
        }
      }
    }
  }

  private static Arrangement read(Settings settings, String key) {
    List<String> words = List.of(settings.get(key, "").split(" ", -1));
    if (words.getFirst().equals("TABS")) {
      List<View> views = words.stream().skip(2).map(View::valueOf).toList();
      return new Tabs(views, views.get(views.indexOf(View.valueOf(words.get(1)))));
    }
    return new Split(
        Orientation.valueOf(words.getFirst()),
        IntStream.range(0, words.size())
            .mapToObj(part -> read(settings, key + "." + part))
            .toList(),
        words.stream().skip(1).map(Double::valueOf).toList());
  }

  private static Arrangement split(
      Orientation orientation, double divider, Arrangement first, Arrangement second) {
    return new Split(orientation, List.of(first, second), List.of(divider));
  }
}
