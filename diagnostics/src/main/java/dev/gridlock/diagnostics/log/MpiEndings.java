package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads the notices with which Open MPI and MPICH end a job. Versions wrap them at different
/// words, so the lines of a notice are joined first.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class MpiEndings implements LineReader {
  private static final List<String> STARTS =
      List.of(
          "process rank ",
          "MPI_ABORT was invoked",
          "*** An error occurred in ",
          "application called MPI_Abort");
  private static final int MAX_LINES = 4;

  /// `MPI_Init` installs the handler that prints this.
  private static final String HANDLER = "*** Process received signal ***";

  private static final Pattern EXIT =
      Pattern.compile(
          "process rank (\\d{1,7}) with PID \\d+ on node (\\S+) (?:exited on signal (\\d{1,3})|exiting improperly|calling \"abort\")");
  private static final Pattern ABORT =
      Pattern.compile(
          "invoked on rank (\\d{1,7}) in communicator MPI_COMM_WORLD|Proc: \\[\\[[\\d,]+],(\\d{1,7})]|called MPI_Abort\\((?:MPI_COMM_WORLD|comm=0x84000000)[^)]*\\) - process (\\d{1,7})");
  private static final Pattern FATAL =
      Pattern.compile("An error occurred in (\\w+) .*reported by process \\[\\d+,(\\d{1,7})]");

  private final FactSink facts;
  private @Nullable Line first;
  private String notice = "";
  private boolean callsMpi;

  MpiEndings(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return Stream.concat(STARTS.stream(), Stream.of(HANDLER)).toList();
  }

  @Override
  public boolean isInBlock() {
    return first != null;
  }

  @Override
  public void read(Line line) {
    callsMpi |= line.text().contains(HANDLER);
    if (STARTS.stream().anyMatch(line.text()::contains)) {
      first = line;
      notice = "";
    }
    Line start = first;
    if (start != null) {
      notice += line.text().strip() + " ";
      if (add(start.by(start.emitter(), notice)) || line.number() >= start.number() + MAX_LINES) {
        first = null;
      }
    }
  }

  private boolean add(Line whole) {
    if (whole.find(EXIT) instanceof Matcher exit) {
      // What mpirun started may be a launcher of several ranks, unless it is seen to call MPI.
      Emitter process = Emitter.NOBODY.withHost(exit.group(2)).withTask(Line.number(exit, 1));
      facts.add(
          FactType.EXIT,
          exit.group(3) == null ? "1" : "-" + exit.group(3),
          callsMpi ? process.withRank(process.task()) : process,
          whole);
    } else if (whole.find(ABORT) instanceof Matcher abort) {
      int rank =
          Math.max(Line.number(abort, 1), Math.max(Line.number(abort, 2), Line.number(abort, 3)));
      facts.add(FactType.MPI_ABORTED, "", Emitter.NOBODY.withRank(rank), whole);
    } else if (whole.find(FATAL) instanceof Matcher fatal) {
      facts.add(
          FactType.MPI_FAILED,
          fatal.group(1),
          Emitter.NOBODY.withRank(Line.number(fatal, 2)),
          whole);
    } else {
      return false;
    }
    return true;
  }
}
