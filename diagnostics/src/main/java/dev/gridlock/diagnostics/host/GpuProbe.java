package dev.gridlock.diagnostics.host;

import dev.gridlock.simulator.ExternalCommand;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/// Finds the GPUs, their driver, and how PCIe treats traffic between them.
final class GpuProbe {
  private static final String DRIVER = "/proc/driver/nvidia/";
  private static final List<String> PEERMEM =
      List.of(
          "/sys/module/nvidia_peermem/version",
          "/sys/kernel/mm/memory_peers/nv_mem/version",
          "/sys/kernel/mm/memory_peers/nv_mem_nc/version");
  private static final long PATIENCE_MILLIS = 2000;

  private static final int EXTENDED_CAPABILITIES = 0x100;
  private static final int ACS = 0x000D;

  /// Source validation, and the redirection of requests and of completions.
  private static final int ACS_CONTROLS = 0b1101;

  private final Machine machine;
  private final Consumer<String> gaps;

  private record Gpu(String bus, String model) {}

  GpuProbe(Machine machine, Consumer<String> gaps) {
    this.machine = machine;
    this.gaps = gaps;
  }

  Host.Gpus gpus() {
    List<Gpu> gpus =
        machine.list(DRIVER + "gpus").stream()
            .map(
                bus ->
                    new Gpu(
                        bus, machine.find(DRIVER + "gpus/" + bus + "/information", "^Model:(.*)")))
            .toList();
    // Sandboxes and WSL hide these files, and some drivers leave the model out.
    if (gpus.isEmpty()
        || gpus.stream().anyMatch(gpu -> gpu.model().matches("|Unknown|.*Graphics Device"))) {
      List<Gpu> asked = machine.program("nvidia-smi").map(this::ask).orElse(List.of());
      gpus = asked.isEmpty() ? gpus : asked;
    }
    return new Host.Gpus(
        gpus.stream().map(Gpu::model).toList(),
        machine.find(DRIVER + "version", "^NVRM.*?\\s(\\d+\\.\\d+(?:\\.\\d+)?)(?:\\s|$)"),
        machine.text(DRIVER + "version").contains("Open Kernel Module"),
        PEERMEM.stream().anyMatch(machine::has),
        acs(gpus));
  }

  private List<Gpu> ask(Path program) {
    Optional<String> rows =
        ExternalCommand.output(
            List.of(program.toString(), "--query-gpu=pci.bus_id,name", "--format=csv,noheader"),
            Duration.ofMillis(PATIENCE_MILLIS));
    if (rows.isEmpty()) {
      gaps.accept("nvidia-smi did not answer in time, so the GPUs' models are not known");
    }
    return Pattern.compile("(?m)^\\p{XDigit}*(\\p{XDigit}{4}:[\\p{XDigit}:.]+), (.+)$")
        .matcher(rows.orElse(""))
        .results()
        .map(row -> new Gpu(row.group(1).toLowerCase(Locale.ROOT), row.group(2).strip()))
        .toList();
  }

  private Host.Acs acs(List<Gpu> gpus) {
    Set<Path> bridges = new LinkedHashSet<>();
    try {
      for (Gpu gpu : gpus) {
        Path above = machine.path("/sys/bus/pci/devices/" + gpu.bus()).toRealPath().getParent();
        for (; above != null && Files.exists(above.resolve("config")); above = above.getParent()) {
          bridges.add(above.resolve("config"));
        }
      }
    } catch (IOException _) {
      return Host.Acs.UNKNOWN;
    }
    for (Path bridge : bridges) {
      Host.Acs state = acs(bridge);
      if (state != Host.Acs.OFF) {
        return state;
      }
    }
    return gpus.isEmpty() ? Host.Acs.UNKNOWN : Host.Acs.OFF;
  }

  /// Each word of a configuration space is a slow access, so only the chain of capabilities is
  /// read. To anyone but root, the kernel ends the file after 64 bytes.
  private static Host.Acs acs(Path config) {
    try (RandomAccessFile space = new RandomAccessFile(config.toFile(), "r")) {
      Set<Integer> visited = new HashSet<>();
      int at = space.length() == EXTENDED_CAPABILITIES ? 0 : EXTENDED_CAPABILITIES;
      while (at >= EXTENDED_CAPABILITIES && visited.add(at)) {
        int header = word(space, at);
        if ((header & 0xFFFF) == ACS) {
          return ((word(space, at + 4) >>> 16) & ACS_CONTROLS) == 0 ? Host.Acs.OFF : Host.Acs.ON;
        }
        at = (header >>> 20) & ~3;
      }
      return Host.Acs.OFF;
    } catch (IOException _) {
      return Host.Acs.UNKNOWN;
    }
  }

  private static int word(RandomAccessFile space, int offset) throws IOException {
    byte[] word = new byte[Integer.BYTES];
    space.seek(offset);
    space.readFully(word);
    return ByteBuffer.wrap(word).order(ByteOrder.LITTLE_ENDIAN).getInt();
  }
}
