package dev.gridlock.app.cli;

import dev.gridlock.app.report.Json;
import dev.gridlock.app.report.JsonReport;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.cluster.ClusterFile;
import dev.gridlock.simulator.cluster.Description;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "List the cluster presets, or turn a preset or a node's topology into a cluster file.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock cluster",
      "  nvidia-smi topo -m > topo.txt; gridlock cluster h100-8 topo.txt > mine.cluster",
      "  gridlock cluster a100-4 --hosts \"$SLURM_JOB_NODELIST\""
    })
final class ClusterCommand implements Subcommand {
  @Parameters(
      paramLabel = "WHAT",
      description =
          "A preset, a cluster file, `nvidia-smi topo -m` output or NCCL topology XML. A later one refines an earlier one.")
  private List<String> sources = new ArrayList<>();

  @Option(
      names = "--hosts",
      paramLabel = "HOSTS",
      description = "A Slurm host list or an MPI hostfile.")
  private @Nullable String hosts;

  @Option(names = "--json", description = "Print one JSON document instead of text.")
  private boolean json;

  @Mixin private final RedactOption redact = new RedactOption();

  @Override
  public int run(Console console) {
    boolean listing = sources.isEmpty() && hosts == null;
    List<Map<String, Object>> clusters =
        (listing
                ? Cluster.PRESETS.stream().map(preset -> new Description(preset, null))
                : Stream.of(ClusterOptions.describe(sources, hosts)))
            .map(ClusterFile::entries)
            .toList();
    redact.know(
        Stream.of(plain(clusters.getFirst().getOrDefault("hosts", "")).split(","))
            .map(host -> host.replaceFirst(":.*", ""))
            .toList(),
        sources);
    if (json) {
      redact.json(
          Json.object(
              "schema",
              JsonReport.SCHEMA,
              listing ? "presets" : "cluster",
              listing ? clusters : clusters.getFirst()),
          console.out());
    } else if (listing) {
      List<List<String>> rows =
          new ArrayList<>(
              List.of(
                  List.of(
                      "preset",
                      "GPUs/node",
                      "GiB",
                      "memory GB/s",
                      "TFLOPS",
                      "link GB/s",
                      "NICs",
                      "NIC Gb/s",
                      "clique")));
      clusters.forEach(
          cluster -> rows.add(cluster.values().stream().map(ClusterCommand::plain).toList()));
      console.out().table(rows);
    } else {
      redact.print(
          console.out(),
          out -> {
            out.line("version = " + ClusterFile.VERSION);
            clusters.getFirst().forEach((name, value) -> out.line(name + " = " + plain(value)));
          });
    }
    return ExitStatus.HEALTHY;
  }

  private static String plain(Object value) {
    return value instanceof Double number
        ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
        : value.toString();
  }
}
