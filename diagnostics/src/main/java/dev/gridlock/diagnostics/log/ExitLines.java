package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Reads what launchers, schedulers and the kernel say about a process or a GPU.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class ExitLines implements LineReader {
  private static final Pattern TORCHRUN =
      Pattern.compile("failed \\(exitcode: (-?\\d{1,4})\\) local_rank: \\d+ \\(pid: (\\d{1,9})\\)");
  static final Pattern TORCHRUN_STOP = Pattern.compile("Sending process (\\d{1,9}) closing signal");
  private static final Pattern TORCHRUN_KILL =
      Pattern.compile("Unable to shutdown process (\\d{1,9}) via");

  /// DeepSpeed's launcher, `torch.multiprocessing.spawn`, `subprocess` and vLLM, which name no
  /// process that other lines would know.
  private static final Pattern CHILD =
      Pattern.compile(
          "(?:exits with return code =|died, exit code:) (-?\\d{1,4})|(?:terminated with signal |died with <Signals\\.)(SIG[A-Z]+)");

  private static final Map<String, String> SIGNAL_NAMES =
      Map.of(
          "SIGILL", "-4", "SIGABRT", "-6", "SIGBUS", "-7", "SIGFPE", "-8", "SIGKILL", "-9",
          "SIGSEGV", "-11");
  private static final Pattern SRUN =
      Pattern.compile("srun: error: (\\S+): tasks? ([\\d,-]+): (.*)");
  private static final Pattern SRUN_RANGE = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7}))?");
  private static final Pattern SRUN_CODE = Pattern.compile("exit code (\\d{1,4})");
  private static final Pattern MPIRUN_TASK = Pattern.compile("Process name: \\[.*,(\\d{1,7})]");
  private static final Pattern PALS =
      Pattern.compile(
          "rank (\\d{1,7}) (?:died from signal (\\d{1,3})|exited with code (\\d{1,4}))");
  private static final Pattern HANDLER =
      Pattern.compile(
          "\\[([\\w.-]+): *(\\d{1,9})[^]]*] (?:Signal: [^(]*\\(|Caught signal )(\\d{1,3})");

  /// A crash of TensorRT-LLM starts with this.
  private static final String SEGFAULT = "!!! Segfault encountered !!!";

  private static final Pattern HYDRA =
      Pattern.compile("= +(?:RANK (\\d{1,7}) )?PID (\\d{1,9}) RUNNING AT (\\S+)");

  private static final Pattern HYDRA_STATUS =
      Pattern.compile("= +(?:EXIT CODE|EXIT STATUS|KILLED BY SIGNAL): (-?\\d{1,4})");

  /// "Other MPI error" is what a rank reports when it has lost a peer.
  private static final Pattern MPICH_FATAL =
      Pattern.compile(
          "on node (\\d{1,7}) \\(rank [^)]*\\): Fatal error in [A-Za-z]+_(\\w+): (?!Other|Unknown)");

  private static final Pattern KERNEL_OOM =
      Pattern.compile("ut of memory: Kill(?:ed)? process (\\d{1,9})");
  private static final Pattern XID =
      Pattern.compile(
          "Xid \\((?:PCI:)?(\\p{XDigit}{1,8}):(\\p{XDigit}{2}):(\\p{XDigit}{2})[^)]*\\): (\\d{1,4}),(?: pid=(\\d{1,9}))?");
  private static final Pattern SYSLOG = Pattern.compile(" ([\\w.-]+) kernel: ");
  private static final Pattern BENCHMARK =
      Pattern.compile("# +Rank +(\\d{1,7}) (?:Group +\\d+ )?Pid +(\\d{1,9}) on +(\\S+) device");
  private static final Map<String, Integer> SIGNALS =
      Map.of(
          "Aborted",
          6,
          "Bus error",
          7,
          "Floating point",
          8,
          "Killed",
          9,
          "Segmentation fault",
          11,
          "Terminated",
          15,
          "Illegal instruction",
          4);
  private static final int MAX_TASKS_PER_LINE = 1024;

  private final FactSink facts;

  /// The process that Hydra's banner names, until the next line gives its status.
  private Emitter inBanner = Emitter.NOBODY;

  ExitLines(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of(
        "(exitcode: ",
        " closing signal",
        "Unable to shutdown process",
        "srun: error: ",
        "exits with return code",
        "died, exit code",
        "terminated with signal",
        "died with <Signals",
        "Process name: [",
        " died from signal",
        " exited with code",
        "] Signal: ",
        "] Caught signal ",
        SEGFAULT,
        " RUNNING AT ",
        "  EXIT CODE: ",
        "  EXIT STATUS: ",
        "  KILLED BY SIGNAL: ",
        "): Fatal error in ",
        "ut of memory: Kill",
        "Xid (",
        " Pid ");
  }

  @Override
  public void read(Line line) {
    Emitter here = Emitter.NOBODY.withHost(line.emitter().host());
    if (line.find(TORCHRUN) instanceof Matcher exit) {
      facts.add(FactType.EXIT, exit.group(1), here.withPid(Line.number(exit, 2)), line);
    } else if (line.find(TORCHRUN_STOP) instanceof Matcher stop) {
      facts.add(FactType.STOPPED_BY_LAUNCHER, "", here.withPid(Line.number(stop, 1)), line);
    } else if (line.find(TORCHRUN_KILL) instanceof Matcher kill) {
      facts.add(FactType.UNRESPONSIVE, "", here.withPid(Line.number(kill, 1)), line);
    } else if (CHILD.matcher(line.whole()) instanceof Matcher exit && exit.find()) {
      facts.add(
          FactType.EXIT,
          exit.group(1) == null ? SIGNAL_NAMES.getOrDefault(exit.group(2), "-15") : exit.group(1),
          here,
          line);
    } else if (line.find(SRUN) instanceof Matcher exit) {
      srun(exit, line);

    } else if (line.find(MPIRUN_TASK) instanceof Matcher exit) {
      facts.add(FactType.EXIT, "1", Emitter.NOBODY.withTask(Line.number(exit, 1)), line);
    } else if (line.find(PALS) instanceof Matcher exit) {
      String status = exit.group(2) == null ? exit.group(3) : "-" + exit.group(2);
      facts.add(FactType.EXIT, status, here.withTask(Line.number(exit, 1)), line);
    } else if (line.text().contains(SEGFAULT)) {
      facts.add(FactType.EXIT, "-11", line);
    } else if (line.find(HANDLER) instanceof Matcher signal) {
      facts.add(
          FactType.EXIT,
          "-" + signal.group(3),
          line.emitter().withHost(signal.group(1)).withPid(Line.number(signal, 2)),
          line);
    } else if (line.find(HYDRA) instanceof Matcher exit) {
      inBanner =
          here.withHost(exit.group(3)).withPid(Line.number(exit, 2)).withTask(Line.number(exit, 1));
    } else if (!inBanner.equals(Emitter.NOBODY)
        && line.find(HYDRA_STATUS) instanceof Matcher status) {
      // Hydra kills the other ranks with signal 9, and then reports those just as it does the
      // first.
      boolean killed = status.group(1).equals("9");
      facts.add(
          FactType.EXIT, "1", killed ? Emitter.NOBODY.withHost(inBanner.host()) : inBanner, line);
      inBanner = Emitter.NOBODY;
    } else if (line.find(MPICH_FATAL) instanceof Matcher fatal) {
      facts.add(
          FactType.MPI_FAILED, "MPI_" + fatal.group(2), here.withRank(Line.number(fatal, 1)), line);
    } else if (line.find(BENCHMARK) instanceof Matcher who) {
      facts.add(
          FactType.PID,
          who.group(2),
          here.withHost(who.group(3)).withPid(Line.number(who, 2)).withRank(Line.number(who, 1)),
          line);
    } else {

      kernel(line);
    }
  }

  private void srun(Matcher exit, Line line) {
    Matcher code = SRUN_CODE.matcher(exit.group(3));
    String status =
        SIGNALS.entrySet().stream()
            .filter(signal -> exit.group(3).startsWith(signal.getKey()))
            .map(signal -> "-" + signal.getValue())
            .findAny()
            .orElse(code.find() ? code.group(1) : "1");
    FactType type = exit.group(3).startsWith("Out Of Memory") ? FactType.OOM_KILL : FactType.EXIT;
    SRUN_RANGE
        .matcher(exit.group(2))
        .results()
        .flatMapToInt(
            range ->
                IntStream.rangeClosed(
                        Integer.parseInt(range.group(1)),
                        Integer.parseInt(range.group(range.group(2) == null ? 1 : 2)))
                    .limit(MAX_TASKS_PER_LINE))
        .limit(MAX_TASKS_PER_LINE)
        .forEach(
            task ->
                facts.add(
                    type, status, Emitter.NOBODY.withHost(exit.group(1)).withTask(task), line));
  }

  /// The host whose kernel printed a line.
  static Emitter kernelHost(Line line) {
    return Emitter.NOBODY.withHost(
        line.find(SYSLOG) instanceof Matcher log ? log.group(1) : line.emitter().host());
  }

  private void kernel(Line line) {
    Emitter here = kernelHost(line);
    if (line.find(KERNEL_OOM) instanceof Matcher kill) {
      facts.add(FactType.OOM_KILL, "", here.withPid(Line.number(kill, 1)), line);
    } else if (line.find(XID) instanceof Matcher xid) {
      // NCCL prints domain, bus, device and function as one number.
      String bus =
          Long.toHexString(Long.parseLong(xid.group(1) + xid.group(2) + xid.group(3) + "0", 16));
      String value = bus + " " + xid.group(4);
      facts.add(
          FactType.XID, value, here.withPid(Line.number(xid, 5)).withChannel("Xid " + value), line);
    }
  }
}
