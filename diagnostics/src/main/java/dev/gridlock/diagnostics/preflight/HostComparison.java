package dev.gridlock.diagnostics.preflight;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.gridlock.diagnostics.host.Address;
import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Nic;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/// The hosts side by side: a row for each fact, and a column for each host or for hosts that are
/// alike. Of those, the largest group comes first, and then the ones with a fault.
///
/// @param hidden how many hosts are in no column
public record HostComparison(List<Column> columns, List<Row> rows, int hidden) {
  private static final int FEW_SUBNETS = 3;
  private static final String NONE = "none";

  /// Hosts that have the same in every row.
  public record Column(List<String> hosts) {
    /// "gpu01", or "gpu01 +14".
    public String title() {
      return hosts.getFirst()
          + (hosts.size() == 1 ? "" : " +" + Words.number(hosts.size() - 1) + " alike");
    }
  }

  /// One fact of all hosts.
  ///
  /// @param differs whether its cells differ by more than each host's own address
  public record Row(Section section, String label, boolean differs, List<Cell> cells) {
    public boolean isMarked() {
      return cells.stream().anyMatch(cell -> cell.mark() != Mark.USUAL);
    }
  }

  /// One host's fact.
  public record Cell(String text, Mark mark) {}

  /// The groups of rows.
  public enum Section {
    NCCL_WILL_USE("NCCL will use"),
    HOST("Host"),
    SETTINGS("Settings"),
    INTERFACES("Interfaces"),
    RDMA_PORTS("RDMA ports");

    private final String title;

    Section(String title) {
      this.title = title;
    }

    @Override
    public String toString() {
      return title;
    }
  }

  /// How a cell stands to the rest of its row.
  public enum Mark {
    USUAL,
    /// Most hosts have something else, or there is no majority.
    ODD,
    /// A finding is about it.
    FAULT
  }

  private record Heading(Section section, String label) {}

  /// @param stance what is compared: a subnet in place of an address
  private record Fact(String text, String stance, boolean fault) {}

  private record Group(List<String> hosts, Map<Heading, Fact> facts) {
    boolean hasFault() {
      return facts.values().stream().anyMatch(Fact::fault);
    }
  }

  /// Up to `apart` hosts get a column each. Of the groups, at most `most` are kept.
  public static HostComparison of(Preflight preflight, int apart, int most) {
    boolean fold = preflight.hosts().size() > apart;
    Function<Nic, String> networks = networks(preflight, fold);
    Map<Object, Group> alike = new LinkedHashMap<>();
    for (Prediction each : preflight.hosts()) {
      String name = each.host().name();
      Map<Heading, Fact> facts =
          facts(each, networks, preflight.marks().getOrDefault(name, Set.of()));
      if (fold) {
        facts.replaceAll((_, fact) -> new Fact(fact.stance(), fact.stance(), fact.fault()));
      }
      alike
          .computeIfAbsent(fold ? facts : name, _ -> new Group(new ArrayList<>(), facts))
          .hosts()
          .add(name);
    }
    List<Group> all = new ArrayList<>(alike.values());
    if (fold) {
      all.sort(Comparator.comparingInt(group -> -group.hosts().size()));
      all.subList(1, all.size()).sort(Comparator.comparing(group -> !group.hasFault()));
    }
    List<Group> shown = all.subList(0, Math.min(all.size(), most));
    List<Row> rows =
        shown.stream()
            .flatMap(group -> group.facts().keySet().stream())
            .distinct()
            .sorted(Comparator.comparing(Heading::section))
            .map(heading -> row(heading, all, shown))
            .toList();
    return new HostComparison(
        shown.stream().map(group -> new Column(group.hosts())).toList(),
        rows,
        preflight.hosts().size() - shown.stream().mapToInt(group -> group.hosts().size()).sum());
  }

  /// Names an address's subnet. Where each rack has its own, that would keep like hosts apart.
  private static Function<Nic, String> networks(Preflight preflight, boolean fold) {
    Map<String, Set<Address>> subnets = new HashMap<>();
    Function<Nic, String> key = nic -> label(nic) + " " + nic.address().isV6();
    preflight.hosts().stream()
        .flatMap(each -> each.host().nics().stream())
        .filter(_ -> fold)
        .forEach(
            nic ->
                subnets
                    .computeIfAbsent(key.apply(nic), _ -> new HashSet<>())
                    .add(nic.address().subnet()));
    return nic -> {
      int count = subnets.getOrDefault(key.apply(nic), Set.of()).size();
      return count > FEW_SUBNETS
          ? "one of " + Words.count(count, "subnet")
          : nic.address().subnet().toString();
    };
  }

  private static Row row(Heading heading, List<Group> all, List<Group> shown) {
    String missing = heading.section() == Section.SETTINGS ? ValueGroups.UNSET : "absent";
    Fact absent = new Fact(missing, missing, false);
    List<Observation> stances = new ArrayList<>();
    for (Group group : all) {
      String stance = group.facts().getOrDefault(heading, absent).stance();
      Observation one =
          new Observation(
              Observation.Kind.SETTING, Observation.NO_RANK, "", "", stance, null, null);
      stances.addAll(Collections.nCopies(group.hosts().size(), one));
    }
    ValueGroups sides = ValueGroups.of(stances, Observation::value);
    boolean tied = sides.count() > 1 && sides.minority().isEmpty();
    String usual = sides.sides().getLast().getFirst().value();
    List<Cell> cells = new ArrayList<>();
    for (Group group : shown) {
      Fact fact = group.facts().getOrDefault(heading, absent);
      boolean odd = tied || !fact.stance().equals(usual);
      cells.add(new Cell(fact.text(), fact.fault() ? Mark.FAULT : odd ? Mark.ODD : Mark.USUAL));
    }
    return new Row(heading.section(), heading.label(), sides.count() > 1, cells);
  }

  private static Map<Heading, Fact> facts(
      Prediction each, Function<Nic, String> networks, Set<String> faults) {
    Host host = each.host();
    Map<Heading, Fact> facts = new LinkedHashMap<>();
    Nic first = each.bootstrap();
    String without = each.undecided() ? "not known" : NONE;
    facts.put(
        new Heading(Section.NCCL_WILL_USE, "Interface"),
        new Fact(
            first == null ? without : first.toString(),
            first == null ? without : first.name() + " in " + networks.apply(first),
            Stream.of(Host.Topic.INTERFACES.key(), Prediction.IFNAME, Prediction.COMM_ID)
                .anyMatch(faults::contains)));
    put(
        facts,
        Section.NCCL_WILL_USE,
        "Network",
        network(each),
        faults.contains(Host.Topic.RDMA_PORTS.key()));
    BiConsumer<Host.Topic, List<String>> topic =
        (key, row) ->
            put(facts, Section.HOST, row.getFirst(), row.getLast(), faults.contains(key.key()));
    topic.accept(
        Host.Topic.NCCL, List.of("NCCL", Objects.toString(host.nccl().release(), "not found")));
    topic.accept(Host.Topic.GPUS, List.of("GPUs", gpus(host)));
    put(
        facts,
        Section.HOST,
        "Driver",
        host.gpus().driver().isEmpty()
            ? NONE
            : host.gpus().driver() + (host.gpus().openDriver() ? ", open" : ""),
        false);
    put(facts, Section.HOST, "CPU", host.cpu(), false);
    topic.accept(
        Host.Topic.PEERMEM, List.of("peermem", host.gpus().peermem() ? "loaded" : "not loaded"));
    topic.accept(Host.Topic.ACS, List.of("ACS", Words.label(host.gpus().acs())));
    topic.accept(Host.Topic.SHM_BYTES, List.of("/dev/shm", bytes(host.memory().shm())));
    topic.accept(Host.Topic.MEMLOCK_BYTES, List.of("memlock", bytes(host.memory().memlock())));
    for (Nic nic : host.nics()) {
      String state = nic.running() ? "" : ", down";
      // Each container has an interface with a random name and only a link-local address.
      if (!(nic.address().isV6() && nic.looksLocal()) || nic.equals(first)) {
        facts.putIfAbsent(
            new Heading(Section.INTERFACES, label(nic)),
            new Fact(nic.address() + state, networks.apply(nic) + state, false));
      }
    }
    for (Host.Port port : host.rdma().ports()) {
      put(
          facts,
          Section.RDMA_PORTS,
          port.toString(),
          port.kind() + (port.active() ? "" : ", down"),
          false);
    }
    for (Setting setting : host.settings().values()) {
      put(
          facts,
          Section.SETTINGS,
          Setting.visible(setting.name()),
          setting.shown(),
          faults.contains(setting.name()));
    }
    faults.stream()
        .filter(key -> key.startsWith("NCCL_") && !host.settings().containsKey(key))
        .forEach(key -> put(facts, Section.SETTINGS, key, ValueGroups.UNSET, true));
    return facts;
  }

  /// A USB interface is named after its hardware address, which no two hosts share.
  private static String label(Nic nic) {
    return nic.name().startsWith("enx") ? "enx*" : nic.name();
  }

  private static void put(
      Map<Heading, Fact> facts, Section section, String label, String text, boolean fault) {
    facts.put(new Heading(section, label), new Fact(text, text, fault));
  }

  private static String network(Prediction each) {
    return switch (each.network()) {
      case IB -> "IB, " + Words.count(each.ports().size(), RdmaCheck.kinds(each) + " port");
      case SOCKET ->
          "Socket on "
              + Words.some(each.sockets().stream().map(Nic::name).toList(), 3, "interface");
      case PLUGIN -> each.host().nccl().plugin();
      case NONE -> NONE;
    };
  }

  /// "8 x H100 80GB HBM3".
  static String gpus(Host host) {
    Map<String, Long> counts =
        host.gpus().models().stream().collect(groupingBy(model -> model, TreeMap::new, counting()));
    return counts.isEmpty()
        ? "no GPU"
        : counts.entrySet().stream()
            .map(kind -> kind.getValue() + " x " + kind.getKey().replace("NVIDIA ", ""))
            .collect(joining(", "));
  }

  private static String bytes(long bytes) {
    if (bytes == Host.Memory.UNKNOWN) {
      return "unknown";
    }
    return bytes == Host.Memory.UNLIMITED ? "unlimited" : Words.bytes(bytes);
  }
}
