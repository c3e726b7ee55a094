package dev.gridlock.diagnostics.preflight;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.nccl.Parameter;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.diagnostics.rules.Advice;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/// Whether NCCL reads each setting as it is meant, and whether the hosts agree where they must.
final class SettingsCheck {
  private static final String HOST_ID = "NCCL_HOSTID";

  /// From here on NCCL compares the versions itself.
  private static final Release REFUSES_MIX = new Release(2, 23, 4);

  private static final Pattern PER_HOST =
      Pattern.compile("DEBUG|INFO|HCA|IFNAME|GID|_(?:HOME|DIR|PREFIX)$");

  private final List<Prediction> hosts;
  private final FindingCollector collector;

  private record Use(Setting setting, Release release) {}

  SettingsCheck(List<Prediction> hosts, FindingCollector collector) {
    this.hosts = hosts;
    this.collector = collector;
  }

  void run() {
    versions();
    Map<Use, Optional<SettingSyntax.Remark>> facts = new HashMap<>();
    Set<String> names = new TreeSet<>();
    for (Prediction each : hosts) {
      Host host = each.host();
      names.addAll(host.settings().keySet());
      for (Setting setting : host.settings().values()) {
        facts
            .computeIfAbsent(
                new Use(setting, host.release()),
                use -> SettingSyntax.of(use.setting(), use.release()))
            .ifPresent(fact -> tell(host, setting, fact));
      }
    }
    for (String name : names) {
      Parameter parameter = Parameter.named(name);
      if (parameter != null && parameter.agreement() != Parameter.Agreement.FREE) {
        agreement(parameter);
      } else if (name.startsWith("NVSHMEM_") && !PER_HOST.matcher(name).find()) {
        ValueGroups sides =
            FindingCollector.sides(
                hosts, name, each -> each.host().value(name), each -> shown(each.host(), name));
        if (sides.count() > 1) {
          collector.note(name + " is " + sides.contrast() + "; it should be the same everywhere.");
        }
      }
    }
    hostIds();
  }

  private void tell(Host host, Setting setting, SettingSyntax.Remark fact) {
    String fix = fact.fix();
    if (fix == null) {
      collector.note(host, fact.what());
    } else {
      collector.fault(
          host,
          setting,
          new FindingCollector.Fault(
              Cause.ENV_MISMATCH, Set.of(Doubt.INFERRED_CAUSE), fact.what(), fix));
    }
  }

  private void versions() {
    List<Prediction> known =
        hosts.stream().filter(each -> each.host().nccl().release() != null).toList();
    ValueGroups sides =
        FindingCollector.sides(known, Host.Topic.NCCL, each -> each.host().release().toString());
    if (sides.count() > 1) {
      boolean refused =
          known.stream()
              .noneMatch(
                  each ->
                      each.host().release().isBefore(REFUSES_MIX)
                          || !each.host().nccl().others().isEmpty());
      collector.conflict(
          sides,
          sides.minority(),
          new FindingCollector.Fault(
              Cause.VERSION_MISMATCH,
              refused ? Set.of() : Set.of(Doubt.INFERRED_CAUSE),
              "NCCL's version is " + sides.contrast() + ".",
              Advice.VERSIONS));
    }
  }

  private void agreement(Parameter parameter) {
    String name = parameter.name();
    ValueGroups sides =
        FindingCollector.sides(
            hosts,
            name,
            each -> parameter.meaning(each.host().value(name)),
            each -> shown(each.host(), name));
    if (sides.count() < 2) {
      return;
    }
    if (parameter.agreement() == Parameter.Agreement.SHOULD) {
      collector.note(name + " is " + sides.contrast() + "; it should be the same everywhere.");
      return;
    }
    collector.conflict(
        sides,
        sides.deviants(),
        new FindingCollector.Fault(
            Cause.ENV_MISMATCH,
            Set.of(Doubt.INFERRED_CAUSE),
            name + " is " + sides.contrast() + ".",
            parameter.remedy()));
  }

  private static String shown(Host host, String name) {
    return host.value(name).isEmpty() ? ValueGroups.UNSET : Setting.visible(host.value(name));
  }

  private void hostIds() {
    Map<String, Long> users =
        hosts.stream().collect(groupingBy(each -> each.host().value(HOST_ID), counting()));
    for (Prediction each : hosts) {
      Setting id = each.host().settings().get(HOST_ID);
      if (id != null
          && !each.host().value(HOST_ID).isEmpty()
          && users.getOrDefault(id.value(), 0L) > 1) {
        collector.fault(
            each.host(),
            id,
            new FindingCollector.Fault(
                Cause.DUPLICATE_GPU,
                Set.of(Doubt.INFERRED_CAUSE),
                id + " makes NCCL take several hosts for one, and their GPUs for the same ones",
                "Unset NCCL_HOSTID, or give each host its own."));
      }
    }
  }
}
