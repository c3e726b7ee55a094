package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads the table with which torchrun ends. It gives each failed process's host, rank and exit
/// status on lines of their own.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class TorchrunSummary implements LineReader {
  private static final int MAX_TRACEBACK = 500;
  private static final Pattern EXCEPTION =
      Pattern.compile("^ {0,2}([\\w.]{1,200}(?:Error|Exception)(?::.*)?)$");

  private static final Pattern HOST = Pattern.compile("^\\s*host +: (\\S+)");
  private static final Pattern RANK =
      Pattern.compile("^\\s*rank +: (\\d{1,7}) \\(local_rank: (\\d{1,3})");
  private static final Pattern EXIT =
      Pattern.compile("^\\s*exitcode +: (-?\\d{1,4}) \\(pid: (\\d{1,9})\\)");

  /// The table that one channel is printing.
  private static final class Table {
    final BitSet localRanks = new BitSet();
    Emitter process = Emitter.NOBODY;

    /// The processes that torchrun stopped, and that the table has not listed so far.
    final Set<Integer> stopped = new HashSet<>();

    boolean listsStopped;
    int firstRank;
    int starts;
    boolean atLastEntry;
  }

  private final FactSink facts;

  /// The process whose traceback the table quotes, as it does for a program under `@record`.
  private Emitter quoted = Emitter.NOBODY;

  private int linesLeft;

  private final Map<String, Table> tables = new HashMap<>();

  TorchrunSummary(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of(
        "Root Cause (first",
        " closing signal",
        "Failures:",
        "host      : ",
        " (local_rank: ",
        "exitcode  : ",
        "traceback : T");
  }

  @Override
  public boolean isInBlock() {
    return linesLeft > 0;
  }

  @Override
  public void read(Line line) {
    linesLeft--;
    Table table = tables.computeIfAbsent(line.emitter().channel(), _ -> new Table());
    if (line.text().startsWith("Failures:")) {
      table.starts++;
    } else if (line.find(ExitLines.TORCHRUN_STOP) instanceof Matcher stop) {
      table.stopped.add(Line.number(stop, 1));
    } else if (line.text().startsWith("Root Cause")) {
      table.atLastEntry = true;
    } else if (line.text().contains("traceback : T")) {
      linesLeft = MAX_TRACEBACK;
    } else if (linesLeft > 0 && line.find(EXCEPTION) instanceof Matcher exception) {
      facts.add(FactType.EXCEPTION, exception.group(1).strip(), quoted, line);
      linesLeft = 0;
    } else if (line.find(HOST) instanceof Matcher host) {
      table.process = Emitter.NOBODY.withHost(host.group(1));
    } else if (line.find(RANK) instanceof Matcher rank) {
      table.process = table.process.withRank(Line.number(rank, 1));
      table.localRanks.set(Line.number(rank, 2));
      table.firstRank = Line.number(rank, 1) - Line.number(rank, 2);
    } else if (line.find(EXIT) instanceof Matcher exit && !table.process.equals(Emitter.NOBODY)) {
      quoted = table.process.withPid(Line.number(exit, 2));
      linesLeft = 0;
      facts.add(FactType.EXIT, exit.group(1), quoted, line);
      table.listsStopped |= table.stopped.remove(quoted.pid());
      if (table.atLastEntry) {
        if (table.listsStopped && table.stopped.isEmpty()) {
          addUnlisted(table, line);
        }
        tables.remove(line.emitter().channel());
      }
      table.process = Emitter.NOBODY;
    }
  }

  /// A whole table that lists the ranks which were stopped, as only newer versions do, leaves out
  /// just those that exited normally.
  private void addUnlisted(Table table, Line line) {
    for (int local = 0;
        table.starts == 1 && table.firstRank >= 0 && local < table.localRanks.length();
        local++) {
      if (!table.localRanks.get(local)) {
        facts.add(FactType.EXIT, "0", table.process.withRank(table.firstRank + local), line);
      }
    }
  }
}
