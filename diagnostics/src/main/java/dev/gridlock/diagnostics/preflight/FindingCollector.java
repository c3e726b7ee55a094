package dev.gridlock.diagnostics.preflight;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.report.Ranker;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/// Collects what the checks say. What is said of many hosts in the same words is said once.
final class FindingCollector {
  private static final int MAX_CITATIONS = 3;

  /// @param what completes "On node1, ...", without a full stop
  record Fault(Cause cause, Set<Doubt> doubts, String what, List<String> why, String fix) {
    Fault(Cause cause, Set<Doubt> doubts, String what, String fix) {
      this(cause, doubts, what, List.of(), fix);
    }
  }

  private final int hosts;
  private final Map<Fault, Map<String, Citation>> faults = new LinkedHashMap<>();
  private final List<Candidate> findings = new ArrayList<>();
  private final Map<String, Set<String>> notes = new LinkedHashMap<>();
  private final Map<String, Set<String>> gaps = new LinkedHashMap<>();
  private final Map<String, Set<String>> marks = new HashMap<>();

  FindingCollector(int hosts) {
    this.hosts = hosts;
  }

  /// `key` is the topic or the variable at fault, and `label` says what this host has there.
  void fault(Host host, String key, String label, Fault fault) {
    Setting setting = host.settings().get(key);
    Location at = host.at(key);
    boolean filed = setting != null && setting.origin().line() > 0 && !setting.origin().equals(at);
    String origin = filed ? ", from " + requireNonNull(setting).origin() : "";
    faults
        .computeIfAbsent(fault, _ -> new LinkedHashMap<>())
        .putIfAbsent(host.name(), new Citation(at, label + origin));
    mark(host.name(), key);
  }

  void fault(Host host, Host.Topic topic, String label, Fault fault) {
    fault(host, topic.key(), label, fault);
  }

  /// A fault in a setting, which is its own label.
  void fault(Host host, Setting setting, Fault fault) {
    fault(host, setting.name(), setting.toString(), fault);
  }

  /// Hosts differ where they must not. Here `what` is a whole sentence.
  void conflict(ValueGroups sides, List<Observation> culprits, Fault fault) {
    (culprits.isEmpty() ? sides.sides().stream().flatMap(List::stream) : culprits.stream())
        .forEach(odd -> mark(odd.host(), odd.name()));
    List<String> names =
        culprits.stream().map(Observation::host).sorted(NaturalOrder::compare).toList();
    findings.add(finding(fault, fault.what(), names, sides.cite()));
  }

  private void mark(String host, String key) {
    marks.computeIfAbsent(host, _ -> new HashSet<>()).add(key);
  }

  void note(Host host, String what) {
    notes.computeIfAbsent(what, _ -> new LinkedHashSet<>()).add(host.name());
  }

  void note(String sentence) {
    notes.put(sentence, Set.of());
  }

  void gap(Host host, String what) {
    gaps.computeIfAbsent(what, _ -> new LinkedHashSet<>()).add(host.name());
  }

  void gap(String sentence) {
    gaps.put(sentence, Set.of());
  }

  /// For each host, the topics and variables that a finding is about.
  Map<String, Set<String>> marks() {
    return marks;
  }

  /// @param complete whether everything could be checked
  Report report(boolean complete) {
    List<Candidate> all = new ArrayList<>();
    faults.forEach(
        (fault, cited) ->
            all.add(
                finding(
                    fault,
                    sentence(fault.what(), cited.keySet()),
                    List.copyOf(cited.keySet()),
                    cited.values().stream().limit(MAX_CITATIONS).toList())));
    all.addAll(findings);
    return Ranker.prediction(
        all, complete, sentences(notes).map(Note::of).toList(), sentences(gaps).toList());
  }

  private static Candidate finding(
      Fault fault, String summary, List<String> hosts, List<Citation> evidence) {
    return new Candidate(
        fault.cause(),
        Basis.CIRCUMSTANCE,
        fault.doubts(),
        summary,
        RankList.EMPTY,
        hosts,
        RankList.EMPTY,
        evidence,
        fault.why(),
        fault.fix());
  }

  private Stream<String> sentences(Map<String, Set<String>> said) {
    return said.entrySet().stream().map(entry -> sentence(entry.getKey(), entry.getValue()));
  }

  private String sentence(String what, Set<String> names) {
    String whole = what.endsWith(".") || what.endsWith("?") ? what : what + ".";
    if (names.isEmpty()) {
      return whole;
    }
    if (names.size() == hosts) {
      return hosts == 1
          ? whole.startsWith("nvidia") ? whole : Words.capitalised(whole)
          : "On "
              + (hosts == 2 ? "both hosts" : "all " + Words.count(hosts, "host"))
              + ", "
              + whole;
    }
    return Words.capitalised(ValueGroups.on(List.copyOf(names)).strip()) + ", " + whole;
  }

  /// Sorts hosts by what they have for a topic or a variable. `shown` says it for people.
  static ValueGroups sides(
      Collection<Prediction> hosts,
      String key,
      Function<Prediction, String> stance,
      Function<Prediction, String> shown) {
    Map<String, String> stances = new HashMap<>();
    List<Observation> observations = new ArrayList<>();
    for (Prediction each : hosts) {
      String name = each.host().name();
      stances.put(name, stance.apply(each));
      observations.add(
          new Observation(
              Observation.Kind.SETTING,
              Observation.NO_RANK,
              name,
              key,
              shown.apply(each),
              null,
              each.host().at(key)));
    }
    return ValueGroups.of(
        observations, observation -> requireNonNull(stances.get(observation.host())));
  }

  static ValueGroups sides(
      Collection<Prediction> hosts, Host.Topic topic, Function<Prediction, String> stance) {
    return sides(hosts, topic.key(), stance, stance);
  }
}
