package dev.gridlock.eclipse;

import static java.util.stream.Collectors.joining;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import java.io.Reader;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What the command line said.
sealed interface Answer {
  /// The keys of the JSON report that the plug-in shows.
  ///
  /// @param hostOfRank for each rank an index into `hosts`, or -1
  record Report(
      int schema,
      String verdict,
      List<Finding> findings,
      List<Group> groups,
      List<String> notes,
      List<String> gaps,
      @Nullable Mesh mesh,
      List<String> hosts,
      List<Integer> hostOfRank,
      @Nullable List<String> finishesWith)
      implements Answer {
    static final int SCHEMA = 1;

    static @Nullable Report read(Reader json) {
      return new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create()
          .fromJson(json, Report.class);
    }
  }

  /// There is no report.
  ///
  /// @param at the mistake in a scenario, if that is why
  record Refusal(String message, @Nullable Citation at) implements Answer {
    private static final Pattern MISTAKE =
        Pattern.compile(
            "(?m)^error: (.*)\\n *--> (.*):(\\d+):\\d+\\n(?:.*\\|.*\\n)*(?: *= help: (.*))?");

    static Refusal read(String standardError) {
      Matcher mistake = MISTAKE.matcher(standardError);
      if (!mistake.find()) {
        return new Refusal(standardError.replaceFirst("(?m)^error: ", "").strip(), null);
      }
      String text = mistake.group(1) + (mistake.group(4) == null ? "" : "; " + mistake.group(4));
      return new Refusal(
          text, new Citation(mistake.group(2), Integer.parseInt(mistake.group(3)), text));
    }
  }

  record Finding(
      String cause,
      String confidence,
      String summary,
      List<Integer> culpritRanks,
      List<Citation> evidence,
      @Nullable List<String> explanation,
      String fix) {}

  /// A place and what it shows. Line 0 is the whole file.
  record Citation(String file, int line, String text) {}

  /// Ranks that stand at the same place.
  record Group(
      List<Integer> ranks, String state, String operation, String communicator, String where) {
    /// "blocked in barrier on world".
    String activity() {
      return state
          + (operation.isEmpty() ? "" : " in " + operation)
          + (communicator.isEmpty() ? "" : " on " + communicator);
    }

    /// "rank 3: blocked in barrier on world", or a count for many ranks.
    String caption() {
      String numbers = ranks.stream().map(String::valueOf).collect(joining(", "));
      return (ranks.size() == 1
              ? "rank " + numbers
              : ranks.size() <= 8 ? "ranks " + numbers : ranks.size() + " ranks")
          + ": "
          + activity();
    }

    Citation place() {
      Matcher line = Pattern.compile("(.*):(\\d{1,9})").matcher(where);
      return line.matches()
          ? new Citation(line.group(1), Integer.parseInt(line.group(2)), activity())
          : new Citation(where, 0, activity());
    }
  }

  record Mesh(List<String> axes, List<Integer> sizes, String order) {
    int[] coordinates(int rank) {
      int[] coordinates = new int[sizes.size()];
      int rest = rank;
      for (int step = 0; step < coordinates.length; step++) {
        int axis = order.equals("row") ? coordinates.length - 1 - step : step;
        coordinates[axis] = rest % sizes.get(axis);
        rest /= sizes.get(axis);
      }
      return coordinates;
    }
  }
}
