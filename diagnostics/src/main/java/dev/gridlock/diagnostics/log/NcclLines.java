package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Observation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads NCCL's and RCCL's lines other than calls: who writes, its settings and its communicators.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class NcclLines {
  static final List<String> CUES =
      List.of(" NCCL INFO ", " NCCL WARN ", " NCCL ATTN ", "CCL version ");

  /// A line without any of these says nothing of interest.
  static final List<String> TELLING =
      List.of(
          "CCL version ",
          " nranks ",
          " nRanks ",
          " set by env",
          " set to ",
          ": Using ",
          "Using network",
          "cudaDriverVersion",
          "Trees [0]",
          " via P2P/");

  /// Starts at a colon, so that looking for it takes linear time.
  private static final Pattern HEADER =
      Pattern.compile(
          ":(\\d{1,9}):\\d{1,10} \\[(-?\\d{1,4})] (?:(?:[\\d.]+ )?[\\w./:~<>(),*& -]{1,240}:\\d+ (?:\\(\\w+\\) )?)??NCCL (INFO|WARN|ATTN|TRACE) ");

  private static final Pattern TIME_STAMP = Pattern.compile("[\\[\\]\\d:.,/ TZ+-]*");
  private static final Pattern LIFE =
      Pattern.compile(
          "comm 0x(\\p{XDigit}{1,16}) rank (\\d{1,7}) n[rR]anks (\\d{1,7}) cudaDev (\\d{1,4})\\b(.*?)"
              + "- (Init START|Init COMPLETE|Destroy COMPLETE|Abort COMPLETE)");
  private static final Pattern SUMMARY =
      Pattern.compile("^comm 0x(\\p{XDigit}{1,16}) rank (\\d{1,7}) nRanks (\\d{1,7}) nNodes");
  private static final Pattern BUS = Pattern.compile("busId (\\p{XDigit}+)");
  private static final Pattern ID = Pattern.compile("commId (0x\\p{XDigit}+) (?:-|[a-z]+[A-Z])");
  private static final Pattern SPLIT =
      Pattern.compile("parent 0x(\\p{XDigit}{1,16}) (?:\\w+Count (\\d+) )?color (-?\\d+)");
  private static final Pattern VARIABLE =
      Pattern.compile("^([NR]CCL_\\w+) set (?:by environment )?to (\\S+?)\\.?\\s*$");
  private static final Pattern INTERFACE =
      Pattern.compile("^Bootstrap ?: Using (?:\\[0])?([\\w.@-]+:[\\p{XDigit}.:]+)[<%]");
  private static final Pattern NETWORK =
      Pattern.compile("^Using network (\\w+(?: [A-Z]\\w+)?)\\s*$");
  private static final Pattern OLD_NETWORK = Pattern.compile("^NET/(IB|Socket) : Using ");
  private static final Pattern VERSION =
      Pattern.compile("[NR]CCL version ?:? (\\d+\\.\\d+\\.\\d+)(?:[+,-]|\\s*$)");
  private static final Pattern DRIVER = Pattern.compile("^cudaDriverVersion (\\d{4,5})\\s*$");
  private static final Pattern TREE = Pattern.compile("^Trees \\[0] [-\\d/]+->(\\d{1,7})->");
  private static final Pattern P2P = Pattern.compile(" via (P2P/\\S+)");
  private static final Pattern FOLDED = Pattern.compile(" ?\\[repeated \\d+x across cluster]");

  /// Where a header lies in a line's text.
  record Header(
      int start, int end, String spelling, String host, int pid, int device, String level) {}

  private final Processes processes;
  private final Prefixes prefixes;
  private final FactSink facts;
  private final Set<NcclProcess> booted = new HashSet<>();
  private final Set<NcclProcess> direct = new HashSet<>();

  NcclLines(Processes processes, Prefixes prefixes, FactSink facts) {
    this.processes = processes;
    this.prefixes = prefixes;
    this.facts = facts;
  }

  /// The first header that starts at or after `from`.
  @Nullable Header header(String text, int from) {
    int colon = text.indexOf(':', from);
    Matcher header = colon < 0 || text.indexOf("NCCL ", colon) < 0 ? null : HEADER.matcher(text);
    if (header == null || !header.find(colon)) {
      return null;
    }
    int start = header.start();
    while (start > from && isHostLetter(text.charAt(start - 1))) {
      start--;
    }
    int pid = Line.number(header, 1);
    NcclProcess known = processes.find(pid, text.substring(start, header.start()));
    String host = known == null ? text.substring(start, header.start()) : known.emitter().host();
    return new Header(
        header.start() - host.length(),
        header.end(),
        text.substring(start, header.start()),
        host,
        pid,
        Line.number(header, 2),
        header.group(3));
  }

  private static boolean isHostLetter(char letter) {
    return letter < 128
        && (Character.isLetterOrDigit(letter) || letter == '-' || letter == '_' || letter == '.');
  }

  /// Reads a line, and returns it with NCCL's header taken into its emitter.
  Line read(Line raw) {
    Header header = header(raw.text(), 0);
    if (header == null || header.host().isEmpty()) {
      setting(FactType.VERSION, VERSION, raw);
      return raw;
    }
    String message = raw.text().substring(header.end());
    if (message.contains("[repeated")) {
      message = FOLDED.split(message, 2)[0];
    }
    NcclProcess process =
        writer(header, raw, message.startsWith("Bootstrap") && INTERFACE.matcher(message).find());
    Line line = raw.by(process.emitter(), message);
    if (header.level().equals("INFO")) {
      info(process, line);
    }
    return raw.by(process.emitter(), raw.text().substring(header.start()));
  }

  /// A process picks its interface once, so a second such line comes from a restart in a container.
  private NcclProcess writer(Header header, Line line, boolean boots) {
    NcclProcess process = processes.find(header.pid(), header.host());
    if (process == null) {
      process = processes.findTorn(header.pid(), header.host());
    }
    boolean again = process != null && boots && booted.contains(process);
    if (process == null || again) {
      // After a torn-off start of another line, the launcher's label is that line's.
      boolean labelled = TIME_STAMP.matcher(line.text()).region(0, header.start()).matches();
      Emitter emitter =
          (labelled ? line.emitter() : Emitter.NOBODY.withChannel(line.file()))
              .withHost(header.host())
              .withPid(header.pid())
              .withGpu(header.device());
      if (again) {
        facts.forget(emitter);
      }
      process = processes.start(emitter, header.device(), line.at());
    }
    processes.vote(process, header.spelling());
    prefixes.know(process.emitter().host());
    if (boots) {
      booted.add(process);
    }
    return process;
  }

  private void info(NcclProcess process, Line line) {
    String text = line.text();
    if (text.startsWith("Channel") || text.startsWith("Ring")) {
      if (text.contains(" via P2P/") && direct.add(process)) {
        setting(FactType.P2P, P2P, line);
      }
    } else if (text.contains("comm 0x")) {
      communicator(process, line);
    } else if (line.find(VARIABLE) instanceof Matcher variable) {
      facts.add(
          new Fact(
              Observation.Kind.SETTING,
              variable.group(1),
              variable.group(2),
              null,
              line.emitter(),
              line.at()));
    } else if (line.find(TREE) instanceof Matcher tree) {
      if (process.treeRank() == Emitter.UNKNOWN) {
        process.setTreeRank(Line.number(tree, 1));
      }
    } else {
      setting(FactType.INTERFACE, INTERFACE, line);
      setting(FactType.NETWORK_FOUND, OLD_NETWORK, line);
      setting(FactType.NETWORK, NETWORK, line);
      setting(FactType.DRIVER, DRIVER, line);
      setting(FactType.VERSION, VERSION, line);
    }
  }

  private void setting(FactType type, Pattern pattern, Line line) {
    if (line.find(pattern) instanceof Matcher setting) {
      facts.add(type, setting.group(1), line);
    }
  }

  private void communicator(NcclProcess process, Line line) {
    Matcher life = line.find(LIFE);
    Matcher match = life != null ? life : line.find(SUMMARY);
    if (match == null
        || Line.number(match, 2) >= Line.number(match, 3)
        || Line.number(match, 3) > Grid.MAX_RANKS) {
      return;
    }
    String stage = life == null ? "" : life.group(6);
    long pointer = Long.parseUnsignedLong(match.group(1), 16);
    LoggedCommunicator handle = process.handle(pointer);
    boolean reused =
        handle != null
            && stage.startsWith("Init")
            && (handle.completed != null || stage.equals("Init START"));
    if (handle == null || reused || (stage.isEmpty() && handle.destroyed != null)) {
      handle = processes.open(process, pointer);
    }
    handle.rank = Line.number(match, 2);
    handle.size = Line.number(match, 3);
    if (life == null) {
      return;
    }
    handle.device = Line.number(life, 4);
    describe(process, handle, line);
    switch (stage) {
      case "Init START" -> handle.started = line.at();
      case "Init COMPLETE" -> {
        handle.completed = line.at();
        facts.add(FactType.INIT_COMPLETE, "", line);
      }
      default -> handle.destroyed = line.at();
    }
  }

  private static void describe(NcclProcess process, LoggedCommunicator handle, Line line) {
    if (line.find(BUS) instanceof Matcher bus) {
      handle.bus = bus.group(1);
    }
    // Only the old members of a grown communicator name a parent, so its id joins them all.
    if (!line.text().contains("ncclCommGrow") && line.find(SPLIT) instanceof Matcher split) {
      LoggedCommunicator parent = process.handle(Long.parseUnsignedLong(split.group(1), 16));
      handle.parent = parent != null && parent.number < handle.number ? parent : null;
      handle.split = Line.text(split, 2) + "/" + split.group(3);
    } else if (line.find(ID) instanceof Matcher id) {
      handle.id = id.group(1);
    }
  }
}
