package dev.gridlock.app.workbench.panes;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Divergence;
import dev.gridlock.views.replay.Hosts;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What the inspector can say about one rank, as rows of a name and a value.
final class RankFacts {
  /// The inspector's pages.
  enum Page {
    CALLS("This rank made no recorded calls."),
    VARIABLES("Only a scenario has variables."),
    STACK("No stack is known for this rank at this step."),
    SETTINGS("The evidence holds no settings for this rank.");

    final String whenEmpty;

    Page(String whenEmpty) {
      this.whenEmpty = whenEmpty;
    }
  }

  /// One row.
  ///
  /// @param call its number if the row is a call, or [Calls#NONE]
  record Fact(String name, String value, String style, @Nullable Location at, int call) {
    static Fact of(String name, String value, @Nullable Location at) {
      return new Fact(name, value, "fact", at, Calls.NONE);
    }
  }

  private final Moment moment;
  private final Trace trace;
  private final int rank;
  private final Map<Integer, Map<String, String>> variables;

  RankFacts(Moment moment, int rank, Map<Integer, Map<String, String>> variables) {
    this.variables = variables;
    this.moment = moment;
    this.trace = moment.trace();
    this.rank = rank;
  }

  List<Fact> on(Page page) {
    return switch (page) {
      case CALLS -> calls();
      case VARIABLES -> variables();
      case STACK -> stack();
      case SETTINGS ->
          Stream.concat(
                  whereabouts(),
                  observed(
                      EnumSet.of(
                          Observation.Kind.IDENTITY,
                          Observation.Kind.SETTING,
                          Observation.Kind.DEATH)))
              .toList();
    };
  }

  /// Made as they are looked at: a rank may have a million.
  private List<Fact> calls() {
    return new AbstractList<>() {
      @Override
      public Fact get(int position) {
        return call(position);
      }

      @Override
      public int size() {
        return trace.callCount(rank);
      }
    };
  }

  private Fact call(int position) {
    Calls calls = trace.calls();
    int call = trace.call(rank, position);
    String state =
        switch (calls.state(call)) {
          case COMPLETED -> "";
          case PENDING ->
              call == moment.playback().stuckCall(rank) ? " (never ends)" : " (pending)";
          case PLANNED -> " (never reached)";
        };
    String style =
        call == moment.call(rank) ? "present" : moment.hasBeenMade(call) ? "past" : "future";
    String thread = Labels.thread(calls, call);
    CallSite site = calls.site(call);
    Location record = calls.record(call);
    Location at = site == null || site.location().file().isEmpty() ? record : site.location();
    return new Fact(
        Words.number(position + 1L),
        Labels.call(moment.playback(), call) + (thread.isEmpty() ? "" : " · " + thread) + state,
        style,
        at,
        call);
  }

  /// Those that differ on the other side of the divergence come first, the simplest at the top.
  private List<Fact> variables() {
    int other = otherSide(moment.playback(), rank);
    Map<String, String> theirs = variables.getOrDefault(other, Map.of());
    Predicate<Map.Entry<String, String>> same =
        seen -> theirs.getOrDefault(seen.getKey(), seen.getValue()).equals(seen.getValue());
    return variables.getOrDefault(rank, Map.of()).entrySet().stream()
        .sorted(
            Comparator.comparingInt(
                seen -> same.test(seen) ? Integer.MAX_VALUE : seen.getValue().length()))
        .map(
            seen ->
                Fact.of(
                    seen.getKey(),
                    seen.getValue()
                        + (same.test(seen)
                            ? ""
                            : ", but " + theirs.get(seen.getKey()) + " on rank " + other),
                    null))
        .toList();
  }

  /// For a culprit, a rank that waits for one, and the other way round; or else the rank itself.
  static int otherSide(Playback playback, int rank) {
    Divergence divergence = playback.divergence();
    if (divergence == null || divergence.otherCall() == Calls.NONE) {
      return rank;
    }
    return playback
        .trace()
        .calls()
        .rank(playback.isCulprit(rank) ? divergence.call() : divergence.otherCall());
  }

  private List<Fact> stack() {
    CallSite top =
        observations(EnumSet.of(Observation.Kind.STACK))
            .filter(_ -> moment.isEnd())
            .flatMap(seen -> Stream.ofNullable(seen.stack()))
            .findFirst()
            .orElse(moment.site(rank));
    return top == null
        ? List.of()
        : top.frames().stream()
            .map(
                frame ->
                    new Fact(
                        "",
                        Labels.function(frame),
                        "past",
                        frame.location().file().isEmpty() ? null : frame.location(),
                        Calls.NONE))
            .toList();
  }

  private Stream<Fact> whereabouts() {
    Hosts hosts = moment.playback().hosts();
    List<Fact> facts = new ArrayList<>(List.of(Fact.of("host", hosts.name(hosts.of(rank)), null)));
    Mesh mesh = trace.roster().mesh();
    for (int axis = 0; mesh != null && axis < mesh.grid().axes().size(); axis++) {
      facts.add(
          Fact.of(
              mesh.grid().names().get(axis), Integer.toString(mesh.coordinate(rank, axis)), null));
    }
    if (trace.origin() instanceof Origin.Scripted scripted) {
      facts.add(Fact.of("GPU", Integer.toString(scripted.layout().gpu(rank)), null));
      scripted.parameters().forEach((name, value) -> facts.add(Fact.of(name, value, null)));
    }
    return facts.stream();
  }

  private Stream<Fact> observed(Set<Observation.Kind> kinds) {
    return observations(kinds).map(seen -> Fact.of(seen.name(), seen.value(), seen.at()));
  }

  /// Those about the rank itself, and those about its host as a whole.
  private Stream<Observation> observations(Set<Observation.Kind> kinds) {
    Hosts hosts = moment.playback().hosts();
    String host = hosts.name(hosts.of(rank));
    return trace.observations().stream()
        .filter(seen -> kinds.contains(seen.kind()))
        .filter(
            seen ->
                seen.rank() == rank
                    || (seen.rank() == Observation.NO_RANK && seen.host().equals(host)));
  }
}
