package dev.gridlock.runtime.attach;

import dev.gridlock.runtime.capture.Proc;
import dev.gridlock.runtime.capture.Rank;
import dev.gridlock.simulator.ExternalCommand;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// What NVIDIA's driver says about the GPUs of a job's ranks.
final class Gpus {
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Pattern XID =
      Pattern.compile(
          "^\\[ *(\\d{1,12}\\.\\d+)].*NVRM: Xid \\(PCI:(\\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2})");

  private final List<Rank> ranks;
  private final boolean used;
  private final List<List<String>> clients;
  private final List<List<String>> devices;

  Gpus(List<Rank> ranks) {
    this.ranks = ranks;
    used = ranks.stream().anyMatch(rank -> Proc.text(rank.pid() + "/maps").contains("/libcuda.so"));
    clients = used ? query("--query-compute-apps=pid,gpu_bus_id") : List.of();
    devices = used ? query("--query-gpu=pci.bus_id,utilization.gpu") : List.of();
  }

  private static List<List<String>> query(String fields) {
    return ExternalCommand.output(
            List.of("nvidia-smi", fields, "--format=csv,noheader,nounits"), PATIENCE)
        .orElse("")
        .lines()
        .map(line -> List.of(line.strip().toLowerCase(Locale.ROOT).split(", *", -1)))
        .filter(row -> row.size() == 2)
        .toList();
  }

  boolean areUsed() {
    return used;
  }

  boolean answered() {
    return !devices.isEmpty();
  }

  /// "00000000:3b:00.0 100%", for each GPU that the rank holds.
  String use(Rank rank) {
    return devices.stream()
        .filter(device -> clients.contains(List.of("" + rank.pid(), device.getFirst())))
        .map(device -> device.getFirst() + " " + device.getLast() + "%")
        .collect(Collectors.joining(", "));
  }

  /// The kernel's Xid lines since the job started. Empty if its log may not be read.
  Optional<String> xids() {
    double start = ranks.stream().mapToDouble(rank -> Proc.started(rank.pid())).min().orElse(0);
    return ExternalCommand.output(List.of("dmesg"), PATIENCE)
        .filter(log -> !log.isEmpty())
        .map(
            log ->
                log.lines()
                    .filter(line -> concerns(XID.matcher(line), start))
                    .map(line -> line + "\n")
                    .collect(Collectors.joining()));
  }

  /// A GPU that has failed lists no processes, so only those of other jobs are left out.
  private boolean concerns(Matcher xid, double start) {
    if (!xid.find() || Double.parseDouble(xid.group(1)) < start) {
      return false;
    }
    String bus = xid.group(2).toLowerCase(Locale.ROOT);
    List<String> own = ranks.stream().map(this::use).toList();
    return own.contains("") || own.stream().anyMatch(use -> use.contains(bus));
  }
}
