package dev.gridlock.app.workbench.shell;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.ui.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.geometry.Orientation;

/// How the panes are docked.
public sealed interface Arrangement {
  /// Panes behind one another.
  record Tabs(List<View> views, View front) implements Arrangement {
    private List<View> with(View view, int place) {
      List<View> more = new ArrayList<>(views);
      more.add(Math.min(place, views.size()), view);
      return more;
    }
  }

  /// Parts beside or above one another, with the dividers as shares of the whole.
  record Split(Orientation orientation, List<Arrangement> parts, List<Double> dividers)
      implements Arrangement {}

  /// A wide window has room to show the timeline beside the wait-for graph.
  static Arrangement forScenario(boolean wide) {
    Arrangement left =
        split(
            Orientation.VERTICAL,
            wide ? 0.64 : 0.68,
            tabs(View.EDITOR, View.WHAT_IF, View.LINKS),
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

  /// Two ranks side by side need the width and the height of the window.
  static Arrangement forJob() {
    return split(
        Orientation.HORIZONTAL,
        0.56,
        tabs(View.DIFF, View.TIMELINE, View.WAITS, View.SEARCH, View.TRAFFIC, View.COMPARE),
        split(
            Orientation.VERTICAL,
            0.56,
            tabs(View.SOURCE, View.EVIDENCE),
            tabs(View.PROBLEMS, View.GRID, View.NODES, View.STACKS, View.INSPECTOR)));
  }

  /// The same with just these panes. One that it lacks joins a neighbour from `usual`.
  default Arrangement showing(Set<View> wanted, Arrangement usual) {
    Arrangement all = this;
    for (Tabs group : usual.groups()) {
      for (View view : group.views()) {
        List<View> present = all.views();
        if (wanted.contains(view) && !present.contains(view)) {
          View neighbour =
              group.views().stream()
                  .filter(present::contains)
                  .findFirst()
                  .orElse(present.getFirst());
          all =
              all.changed(
                      tabs ->
                          tabs.views().contains(neighbour)
                              ? tabs.with(view, group.views().indexOf(view))
                              : tabs.views())
                  .orElseThrow();
        }
      }
    }
    return all.changed(tabs -> tabs.views().stream().filter(wanted::contains).toList())
        .orElse(usual);
  }

  /// With the first tab of each group in front.
  default Arrangement reset() {
    return switch (this) {
      case Tabs tabs -> new Tabs(tabs.views(), tabs.views().getFirst());
      case Split split ->
          new Split(
              split.orientation(),
              split.parts().stream().map(Arrangement::reset).toList(),
              split.dividers());
    };
  }

  default List<Tabs> groups() {
    return switch (this) {
      case Tabs tabs -> List.of(tabs);
      case Split split -> split.parts().stream().flatMap(part -> part.groups().stream()).toList();
    };
  }

  /// Gives each group other panes. A group with none goes, and so does its divider.
  private Optional<Arrangement> changed(Function<Tabs, List<View>> change) {
    if (this instanceof Tabs tabs) {
      List<View> views = change.apply(tabs);
      return views.stream()
          .findFirst()
          .map(first -> new Tabs(views, views.contains(tabs.front()) ? tabs.front() : first));
    }
    Split split = (Split) this;
    List<Arrangement> parts = new ArrayList<>();
    List<Double> dividers = new ArrayList<>();
    for (int place = 0; place < split.parts().size(); place++) {
      Arrangement part = split.parts().get(place).changed(change).orElse(null);
      if (part != null) {
        if (!parts.isEmpty()) {
          dividers.add(split.dividers().get(place - 1));
        }
        parts.add(part);
      }
    }
    return parts.size() < 2
        ? parts.stream().findFirst()
        : Optional.of(new Split(split.orientation(), parts, dividers));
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
    return groups().stream().flatMap(group -> group.views().stream()).toList();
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
