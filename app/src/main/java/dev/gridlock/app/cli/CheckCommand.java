package dev.gridlock.app.cli;

import dev.gridlock.app.Flags;
import dev.gridlock.app.report.CheckReport;
import dev.gridlock.app.report.TerminalReport;
import dev.gridlock.diagnostics.host.Descriptions;
import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Probe;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.diagnostics.preflight.Export;
import dev.gridlock.diagnostics.preflight.Preflight;
import dev.gridlock.runtime.nccl.NcclLibrary;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Check hosts before a job starts: NCCL's network, its settings, limits and known defects.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock check",
      "  srun gridlock check --save hosts/ && gridlock check hosts/",
      "  gridlock check hosts/ --export > nccl.env",
      "  gridlock check samples/hosts/roce-broken",
      "",
      "Nothing is sent over the network. GRIDLOCK_DEFECTS may name a table of further defects."
    })
final class CheckCommand implements Subcommand {
  private static final List<String> TASK_NUMBERS =
      List.of("SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK");

  @Parameters(
      paramLabel = "PATH",
      description = "Saved descriptions of hosts, or folders of them; this host by default.")
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--save",
      paramLabel = "DIR",
      description =
          "Describe this host in DIR/HOST.json, or in a file that ends in .json. Under srun or mpirun, do only that.")
  private @Nullable Path save;

  @Option(
      names = "--export",
      description = "Print shell settings that suit every host and keep your own.")
  private boolean export;

  @Option(
      names = "--nccl",
      paramLabel = "VERSION",
      description =
          "The NCCL that the job will use, if not the one found: a version, or on this host its library.")
  private String nccl = "";

  @Option(names = "--json", description = "Print one JSON document instead of text.")
  private boolean json;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a self-contained page.")
  private @Nullable Path html;

  @Mixin private final RedactOption redact = new RedactOption();

  @Override
  public int run(Console console) {
    if (redact.isOn() && (export || save != null)) {
      throw new InputException(
          "--export and --save need the real names; use --redact with a report");
    }
    OutputFile.PAGE.check(html);
    Map<String, String> environment = System.getenv();
    Descriptions described = paths.isEmpty() ? thisHost(environment) : saved();
    if (save != null) {
      Path file = Descriptions.save(described.hosts().getFirst(), save);
      // A task that fails can make the launcher kill those that have not saved yet.
      boolean task =
          TASK_NUMBERS.stream().anyMatch(environment::containsKey)
              && !json
              && !export
              && html == null;
      (task ? console.out() : console.err())
          .line(
              "Saved "
                  + file
                  + "; compare the hosts with `gridlock check "
                  + Flags.quoted(save.toString())
                  + "`.");
      console.flush();
      if (task) {
        return ExitStatus.HEALTHY;
      }
    }
    redact.know(
        described.hosts().stream().map(Host::name).toList(),
        described.hosts().stream().map(host -> host.at("").file()).toList());
    List<Defect> defects = Defects.installed(environment);
    Export settings = export ? Export.of(described, defects) : null;
    Preflight preflight = settings == null ? Preflight.of(described, defects) : settings.outcome();
    show(preflight, settings, console);
    console.flush();
    if (html != null) {
      OutputFile.PAGE.write(html, out -> out.write(redact.page(CheckReport.html(preflight))));
    }
    return ExitStatus.of(preflight.report().verdict());
  }

  private void show(Preflight preflight, @Nullable Export settings, Console console) {
    if (json) {
      Map<String, Object> document = CheckReport.json(preflight);
      if (settings != null) {
        Map<String, String> all = new TreeMap<>(settings.kept());
        all.putAll(settings.added());
        document.put("export", all);
      }
      redact.json(document, console.out());
    } else if (settings == null) {
      redact.print(console.out(), out -> CheckReport.print(preflight, out));
    } else {
      console.out().writer().print(CheckReport.script(settings));
      // A note may say that a setting is only part of a remedy.
      if (preflight.report().verdict() != Verdict.HEALTHY
          || !preflight.report().notes().isEmpty()) {
        console.flush();
        console.err().line("").line("With these settings:");
        TerminalReport.print(preflight.report(), preflight.conclusion(), 4, console.err());
      }
    }
  }

  private Descriptions thisHost(Map<String, String> environment) {
    Probe.Nccl wanted = new Probe.Nccl(nccl, NcclLibrary.inPython(environment).toList());
    return Descriptions.of(Probe.describe(environment, wanted));
  }

  private Descriptions saved() {
    if (save != null) {
      throw new InputException(
          "--save describes this host, so it takes no PATH; for a report, use --json or --html");
    }
    Descriptions saved = Descriptions.read(paths);
    if (nccl.isEmpty()) {
      return saved;
    }
    Release release =
        Release.parse(nccl)
            .orElseThrow(
                () ->
                    new InputException(
                        "for saved hosts, --nccl takes a version such as 2.28.9, not `"
                            + nccl
                            + "`"));
    return new Descriptions(
        saved.hosts().stream().map(host -> host.running(release)).toList(), saved.gaps());
  }
}
