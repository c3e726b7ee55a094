package dev.gridlock.diagnostics.preflight;

import static dev.gridlock.diagnostics.preflight.Prediction.COMM_ID;
import static dev.gridlock.diagnostics.preflight.Prediction.FAMILY;
import static dev.gridlock.diagnostics.preflight.Prediction.IFNAME;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.diagnostics.host.Address;
import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Nic;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.nccl.NameList;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// Whether NCCL finds an IP interface on each host, and whether the other hosts can reach it.
final class InterfaceCheck {
  private static final String TOPIC = Host.Topic.INTERFACES.key();

  private final List<Prediction> hosts;
  private final FindingCollector collector;
  private final Map<InetAddress, Integer> owners = new HashMap<>();
  private final Map<Address, Integer> choosers = new HashMap<>();
  private final String fix;

  InterfaceCheck(List<Prediction> hosts, FindingCollector collector) {
    this.hosts = hosts;
    this.collector = collector;
    for (Prediction each : hosts) {
      each.host().nics().stream()
          .map(nic -> nic.address().ip())
          .distinct()
          .forEach(ip -> owners.merge(ip, 1, Integer::sum));
      if (each.bootstrap() != null) {
        choosers.merge(each.bootstrap().address().subnet(), 1, Integer::sum);
      }
    }
    Map<String, String> shared =
        SharedNetwork.settings(hosts.stream().map(Prediction::host).toList());
    List<Address> subnets = SharedNetwork.subnets(hosts.stream().map(Prediction::host).toList());
    fix =
        shared.isEmpty() && hosts.size() > 1 && !subnets.isEmpty()
            ? "All hosts are on "
                + subnets.getFirst()
                + ", but no one list of names selects it everywhere. Set NCCL_SOCKET_IFNAME host by host, for example in /etc/nccl.conf."
            : shared.isEmpty()
                ? "Connect the hosts to one network, and name its interface in NCCL_SOCKET_IFNAME. In a container, use the host's network: `docker run --network host`."
                : "Set "
                    + shared.entrySet().stream()
                        .map(set -> "`" + set.getKey() + "='" + set.getValue() + "'`")
                        .collect(joining(" and "))
                    + (hosts.size() == 1 ? "." : ", which suits every host.");
  }

  void run() {
    List<Prediction> sound = new ArrayList<>();
    for (Prediction each : hosts) {
      if (findsOne(each) && each.bootstrap() != null && leadsOut(each, each.bootstrap())) {
        reviewList(each);
        sound.add(each);
      }
    }
    compareSubnets(sound);
  }

  private boolean findsOne(Prediction each) {
    Host host = each.host();
    Setting root = host.settings().get(COMM_ID);
    Setting list = Prediction.ifnames(host) == null ? null : host.settings().get(IFNAME);
    if (each.undecided()) {
      collector.gap(
          host,
          root
              + " is a name, and no name is looked up, so the interface that NCCL takes from its subnet is not known");
    } else if (root != null && each.bootstrap() == null) {
      collector.fault(
          host,
          root,
          new FindingCollector.Fault(
              Cause.WRONG_INTERFACE,
              Set.of(),
              root + " is no address in the subnet of any interface, so NCCL cannot start",
              "Set NCCL_COMM_ID to ADDRESS:PORT of rank 0 on a subnet that all hosts share, or unset it."));
      return false;
    }
    if (!each.sockets().isEmpty()) {
      return true;
    }
    FindingCollector.Fault fault =
        new FindingCollector.Fault(
            Cause.WRONG_INTERFACE,
            Set.of(),
            (list == null ? "no interface is usable" : list + " matches no usable interface")
                + ", so NCCL cannot start",
            whyNone(host),
            list != null && fix.startsWith("Connect") && !Prediction.byDefault(host).isEmpty()
                ? "Unset NCCL_SOCKET_IFNAME."
                : fix);
    String running = Words.some(names(host.nics().stream().filter(Nic::running)), 8, "interface");
    collector.fault(
        host,
        list == null ? TOPIC : IFNAME,
        running.isEmpty() ? "no interface is up" : "up with an address: " + running,
        fault);
    return false;
  }

  private static List<String> whyNone(Host host) {
    List<String> why = new ArrayList<>(DeviceListFaults.slips(host.value(IFNAME)));
    NameList list = Prediction.ifnames(host);
    Predicate<String> listed =
        name -> list != null && !list.excludes() && list.admits(name, NameList.ANY_PORT);
    host.bare().stream()
        .filter(listed)
        .limit(3)
        .forEach(name -> why.add("`" + name + "` has no IP address."));
    host.nics().stream()
        .filter(nic -> listed.test(nic.name()))
        .map(
            nic ->
                "`"
                    + nic.name()
                    + (nic.running() ? "` has no address that NCCL can use." : "` is down."))
        .distinct()
        .limit(3)
        .forEach(why::add);
    if (host.value(FAMILY).matches("AF_INET6?")) {
      why.add(host.settings().get(FAMILY) + " rules out the other family of addresses.");
    }
    if (list != null) {
      Prediction.byDefault(host).stream()
          .limit(1)
          .forEach(
              nic ->
                  why.add(
                      "There is no fallback. Without the list, NCCL would take `"
                          + nic.name()
                          + "`."));
    }
    return why;
  }

  /// With several hosts their addresses decide, and a name only counts where they do not.
  private boolean isDeadEnd(Nic nic) {
    return nic.address().ip().isLoopbackAddress()
        || owners.getOrDefault(nic.address().ip(), 0) > 1
        || (nic.looksLocal()
            && choosers.getOrDefault(nic.address().subnet(), 0) < Math.max(2, hosts.size()));
  }

  private boolean leadsOut(Prediction each, Nic chosen) {
    if (!isDeadEnd(chosen)) {
      return true;
    }
    Host host = each.host();
    NameList list = Prediction.ifnames(host);
    boolean rooted = host.settings().containsKey(COMM_ID);
    boolean asked = rooted || (list != null && !list.excludes());
    boolean alternative = host.nics().stream().anyMatch(nic -> nic.running() && !nic.looksLocal());
    if (hosts.size() == 1 && (asked || !alternative)) {
      collector.note(
          host,
          "NCCL will use `"
              + chosen.name()
              + "`. That serves a job on this host alone; other hosts may not reach it");
      return false;
    }
    String key = rooted ? COMM_ID : list == null ? TOPIC : IFNAME;
    boolean twice =
        !chosen.address().ip().isLoopbackAddress()
            && owners.getOrDefault(chosen.address().ip(), 0) > 1;
    List<String> why = new ArrayList<>();
    if (twice) {
      why.add(
          "Several hosts have this same address, so a peer that connects to it reaches itself.");
    }
    if (!chosen.running()) {
      why.add("It is down, but this version of NCCL does not look at that.");
    }
    if (list != null
        && list.excludes()
        && !rooted
        && !Prediction.byDefault(host).contains(chosen)) {
      why.add(
          "A list replaces NCCL's own exclusions, and the system lists `"
              + chosen.name()
              + "` first.");
    }
    collector.fault(
        host,
        key,
        "peers are told to connect to " + chosen.address().literal(),
        new FindingCollector.Fault(
            Cause.WRONG_INTERFACE,
            Set.of(Doubt.INFERRED_CAUSE),
            (key.equals(TOPIC)
                    ? "NCCL will choose `"
                    : host.settings().get(key) + " makes NCCL choose `")
                + chosen.name()
                + "`, which other hosts cannot reach",
            why,
            rooted
                ? "Set NCCL_COMM_ID to an address that all hosts can reach, or unset it."
                : fix));
    return false;
  }

  private void reviewList(Prediction each) {
    Host host = each.host();
    Nic chosen = requireNonNull(each.bootstrap());
    NameList list = Prediction.ifnames(host);
    Setting setting = host.settings().get(IFNAME);
    if (!chosen.running()) {
      collector.fault(
          host,
          list == null ? TOPIC : IFNAME,
          chosen + " is not running",
          new FindingCollector.Fault(
              Cause.WRONG_INTERFACE,
              Set.of(Doubt.INFERRED_CAUSE),
              "NCCL " + host.release() + " will choose `" + chosen.name() + "` although it is down",
              fix));
    }
    if (chosen.address().isV6() && chosen.address().ip().isLinkLocalAddress()) {
      collector.note(
          host,
          "NCCL will use the link-local address of `"
              + chosen.name()
              + "`, which works only if that interface has one index on all hosts");
    }
    reviewFurtherSockets(each);
    if (setting == null || list == null) {
      if (setting != null && !setting.value().isEmpty()) {
        collector.note(host, setting + " is ignored: NCCL wants at least two characters");
      }
      return;
    }
    DeviceListFaults.review(host, setting, list, names(host.nics().stream()), collector);
    if (host.settings().containsKey(COMM_ID) && !each.sockets().contains(chosen)) {
      collector.note(
          host,
          "ranks will meet on `"
              + chosen.name()
              + "`, because NCCL_COMM_ID overrides "
              + setting
              + " for that");
    } else if (!list.excludes() && !list.items().isEmpty()) {
      NameList.Item first = list.items().getFirst();
      Predicate<Nic> wanted = nic -> list.names(first, nic.name(), NameList.ANY_PORT);
      if (!wanted.test(chosen) && each.sockets().stream().anyMatch(wanted)) {
        collector.note(
            host,
            setting
                + " puts `"
                + chosen.name()
                + "` first: NCCL goes by the system's order, not the list's");
      }
    }
  }

  /// The socket transport uses every interface that matches, not only the first.
  private void reviewFurtherSockets(Prediction each) {
    Host host = each.host();
    List<Nic> deadEnds = each.sockets().stream().skip(1).filter(this::isDeadEnd).toList();
    if (deadEnds.isEmpty()) {
      return;
    }
    NameList list = Prediction.ifnames(host);
    Setting setting = host.settings().get(IFNAME);
    List<Nic> usual = Prediction.byDefault(host);
    List<String> letIn = names(deadEnds.stream().filter(nic -> !usual.contains(nic)));
    boolean sockets = each.network() == Prediction.Network.SOCKET;
    if (setting != null && list != null && list.excludes() && !letIn.isEmpty()) {
      String what =
          setting
              + " lets in "
              + Words.some(letIn, 3, "interface")
              + ", which NCCL would otherwise avoid";
      if (sockets) {
        collector.fault(
            host,
            setting,
            new FindingCollector.Fault(
                Cause.WRONG_INTERFACE,
                Set.of(Doubt.INFERRED_CAUSE),
                what,
                List.of(
                    "The socket transport may send over any interface that matches, and peers cannot reach this one."),
                fix));
      } else {
        collector.note(host, what + ". It does no harm while the data goes over RDMA");
      }
    } else if (sockets) {
      collector.note(
          host,
          "the socket transport may also send over "
              + Words.some(names(deadEnds.stream()), 3, "interface")
              + ", which other hosts may not reach. "
              + fix);
    }
  }

  private void compareSubnets(List<Prediction> sound) {
    ValueGroups sides =
        FindingCollector.sides(
            sound,
            TOPIC,
            each -> chosen(each).subnet().toString(),
            each -> requireNonNull(each.bootstrap()).name() + " in " + chosen(each).subnet());
    if (sides.count() < 2
        || sound.stream()
            .allMatch(
                each ->
                    chosen(each).contains(chosen(sound.getFirst()))
                        && chosen(sound.getFirst()).contains(chosen(each)))) {
      return;
    }
    List<Nic> chosen = sound.stream().map(each -> requireNonNull(each.bootstrap())).toList();
    if (SharedNetwork.isOneRoutedSite(chosen)) {
      collector.note(
          "The hosts are in "
              + Words.count(sides.count(), "subnet")
              + " of one range. Their gateways must route between them, which was not tried.");
      return;
    }
    boolean routed =
        chosen.stream().allMatch(Nic::routed)
            && chosen.stream().map(nic -> nic.address().isV6()).distinct().count() == 1;
    boolean common =
        !SharedNetwork.subnets(sound.stream().map(Prediction::host).toList()).isEmpty();
    collector.conflict(
        sides,
        sides.minority(),
        new FindingCollector.Fault(
            Cause.WRONG_INTERFACE,
            routed ? Set.of(Doubt.CIRCUMSTANTIAL) : Set.of(Doubt.INFERRED_CAUSE),
            (common
                    ? "NCCL will choose different networks: "
                    : "The hosts have no subnet in common: NCCL will choose ")
                + sides.contrast()
                + ".",
            routed
                ? List.of(
                    "It can work if their gateways route between these networks, which was not tried.")
                : List.of(),
            fix));
  }

  private static Address chosen(Prediction each) {
    return requireNonNull(each.bootstrap()).address();
  }

  private static List<String> names(Stream<Nic> nics) {
    return nics.map(Nic::name).distinct().toList();
  }
}
