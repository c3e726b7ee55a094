package dev.gridlock.app.cli;

import dev.gridlock.app.report.BenchReport;
import dev.gridlock.app.report.RunAnswer;
import dev.gridlock.runtime.RunOptions;
import dev.gridlock.runtime.bench.Benchmark;
import dev.gridlock.runtime.bench.Collective;
import dev.gridlock.runtime.data.Reduction;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.DataType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Time collectives over a range of sizes, as nccl-tests does.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock bench",
      "  gridlock bench --backend cuda --ranks 12 --op all -b 64M -e 64M",
      "  mpirun -np 16 gridlock bench --backend nccl --op all_gather --json"
    })
final class BenchCommand implements Subcommand {
  private static final int USUAL_RANKS = 4;
  private static final int MOST_ITERATIONS = 100_000;

  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "Default: 4, or the launcher's processes.")
  private @Nullable Integer ranks;

  @Option(
      names = "--op",
      paramLabel = "LIST",
      description =
          "all_reduce (the default), broadcast, reduce, all_gather, reduce_scatter, all_to_all, sendrecv, or all.")
  private String operations = "all_reduce";

  @Option(
      names = {"-b", "--min-bytes"},
      paramLabel = "SIZE",
      description = "The first size. Default: 1K.")
  private @Nullable String first;

  @Option(
      names = {"-e", "--max-bytes"},
      paramLabel = "SIZE",
      description = "The last size. Default: 64M.")
  private @Nullable String last;

  @Option(
      names = {"-f", "--factor"},
      paramLabel = "N",
      description = "From one size to the next. Default: 4.")
  private int factor = 4;

  @Option(
      names = {"-n", "--iterations"},
      paramLabel = "N",
      description = "Timed calls for each size. By default it suits the size.")
  private @Nullable Integer iterations;

  @Option(
      names = {"-d", "--dtype"},
      paramLabel = "TYPE",
      description = "Default: float32.")
  private String dtype = "float32";

  @Option(
      names = {"-o", "--reduction"},
      paramLabel = "OP",
      description = "sum (the default), prod, min or max.")
  private String reduction = "sum";

  @Mixin private final BackendOptions backend = new BackendOptions();

  @Option(names = "--json", description = "Print one JSON document instead of text.")
  private boolean json;

  @Mixin private final RedactOption redact = new RedactOption();

  @Override
  public int run(Console console) {
    return backend.drive(options -> run(options, console));
  }

  private int run(RunOptions options, Console console) {
    Benchmark benchmark =
        new Benchmark(
            ranks != null
                ? within("--ranks", ranks, 1, Grid.MAX_RANKS)
                : options.launcher() == null ? USUAL_RANKS : options.launcher().size(),
            collectives(),
            sizes(),
            Words.parse(DataType.class, "dtype", dtype),
            Words.parse(Reduction.class, "reduction", reduction),
            iterations == null ? 0 : within("--iterations", iterations, 1, MOST_ITERATIONS));
    return Interruptible.run(console, () -> measure(benchmark, options, console));
  }

  private int measure(Benchmark benchmark, RunOptions options, Console console) {
    Benchmark.Result result;
    try (RunStatusLine status = new RunStatusLine(console)) {
      result = benchmark.run(options, status);
    }
    BenchReport report = new BenchReport(benchmark, result, RunAnswer.of(result.run()));
    redact.know(result.run().trace().roster().hosts(), List.of());
    if (json) {
      redact.json(report.json(), console.out());
    } else {
      redact.print(console.out(), report::print);
    }
    return ExitStatus.of(report.answer().report().verdict());
  }

  private List<Collective> collectives() {
    return operations.strip().equalsIgnoreCase("all")
        ? List.of(Collective.values())
        : Lists.items(List.of(operations)).stream()
            .map(name -> Words.parse(Collective.class, "operation", name))
            .toList();
  }

  private List<Long> sizes() {
    long to = last == null ? 64 << 20 : Quantities.bytes("--max-bytes", last);
    long from = first == null ? Math.min(1024, to) : Quantities.bytes("--min-bytes", first);
    if (last != null && from > to) {
      throw new InputException("--min-bytes " + first + " is above --max-bytes " + last);
    }
    int step = within("--factor", factor, 2, 1 << 20);
    return Stream.iterate(from, size -> size <= Math.max(from, to), size -> size * step).toList();
  }

  private static int within(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new InputException(
          option
              + " takes a number from "
              + least
              + " to "
              + Words.number(most)
              + ", not "
              + value);
    }
    return value;
  }
}
