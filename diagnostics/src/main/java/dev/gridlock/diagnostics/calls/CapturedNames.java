package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.capture.SourceLine;
import dev.gridlock.diagnostics.capture.SourceLines;
import dev.gridlock.simulator.trace.RankList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Names a captured communicator to which the program gave no name: after the variable that holds
/// it, if that says something, or else after what it is.
final class CapturedNames {
  /// What a creation fills: the last `&row` in C, or the argument before Fortran's `ierr`.
  private static final Pattern VARIABLE =
      Pattern.compile(
          "(?is).*(?:&\\s*(?:\\w+(?:\\.|->))*(\\w+)|,\\s*(\\w+)\\s*,\\s*\\w*err\\w*\\s*$)");

  private static final Pattern SAYS_NOTHING =
      Pattern.compile(
          "(?i)communicator|comms?|new|sub|te?mp|out|my|mpi|nccl|split|dup|copy|child|result|handle|fh|fd|win|[\\d_]");

  private final TraceBuilder builder;
  private final SourceLines lines;
  private final Set<RankList> nodes;

  /// The lengths of the rows, and the steps of the columns, that span the job.
  private final Set<Integer> rows = new HashSet<>();

  private final Set<Integer> columns = new HashSet<>();
  private final Map<Map.Entry<String, RankList>, Integer> copies = new HashMap<>();

  /// @param all the members of each communicator
  CapturedNames(TraceBuilder builder, SourceLines lines, Set<RankList> nodes, Set<RankList> all) {
    this.builder = builder;
    this.lines = lines;
    this.nodes = nodes;
    for (RankList members : all) {
      if (isRow(members)) {
        rows.add(members.size());
      } else if (isColumn(members)) {
        columns.add(step(members));
      }
    }
  }

  String of(Definition.@Nullable Caller creator, RankList members) {
    String function = creator == null ? "" : creator.function();
    Optional<String> variable = variable(function, lines.of(creator));
    if (variable.isPresent()) {
      return variable.get();
    }
    String kind =
        function.startsWith("MPI_Win")
            ? "window"
            : function.startsWith("MPI_File") ? "file" : axis(members);
    if (kind.isEmpty()) {
      return builder.name(members, nodes.contains(members));
    }
    int copy = copies.merge(Map.entry(kind, members), 1, Integer::sum);
    return copy == 1 ? kind : kind + " #" + copy;
  }

  /// Groups are rows and columns only if the job has both, and they fit into one grid.
  private String axis(RankList members) {
    if (isRow(members) && columns.contains(members.size()) && !nodes.contains(members)) {
      return "row";
    }
    return isColumn(members) && rows.contains(step(members)) ? "column" : "";
  }

  private boolean isRow(RankList members) {
    return step(members) == 1
        && members.size() < builder.size()
        && members.get(0) % members.size() == 0;
  }

  private boolean isColumn(RankList members) {
    int step = step(members);
    return step > 1 && (long) step * members.size() == builder.size();
  }

  /// 0 unless the members are evenly spaced.
  private static int step(RankList members) {
    int step = members.size() < 2 ? 0 : members.get(1) - members.get(0);
    return IntStream.range(1, members.size())
            .allMatch(i -> members.get(i) - members.get(i - 1) == step)
        ? step
        : 0;
  }

  private static Optional<String> variable(String function, @Nullable SourceLine line) {
    Matcher call =
        Pattern.compile("(?i)" + Pattern.quote(function) + "\\s*\\(")
            .matcher(line == null ? "" : line.text());
    if (line == null || !call.find()) {
      return Optional.empty();
    }
    int start = call.end();
    // With two such calls on a line, nothing says which one this is.
    if (call.find()) {
      return Optional.empty();
    }
    int end = start;
    for (int depth = 1; end < line.text().length(); end++) {
      depth += line.text().charAt(end) == '(' ? 1 : line.text().charAt(end) == ')' ? -1 : 0;
      if (depth == 0) {
        break;
      }
    }
    Matcher variable = VARIABLE.matcher(line.text().substring(start, end));
    return end < line.text().length() && variable.lookingAt()
        ? Optional.of(variable.group(1) != null ? variable.group(1) : variable.group(2))
            .filter(
                name ->
                    SAYS_NOTHING.matcher(name).replaceAll("").length() > 1
                        && !name.matches("(?i).*(config|id)"))
        : Optional.empty();
  }
}
