package dev.gridlock.diagnostics.nccl;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.input.JsonRecord;
import dev.gridlock.diagnostics.input.Tables;
import dev.gridlock.diagnostics.input.UserFiles;
import dev.gridlock.simulator.cluster.SmallFile;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Doubt;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The table of platform defects, which `check` and `diagnose` share.
public final class Defects {
  private static final int VERSION = 1;
  private static final String HAZARD = "hazard";
  private static final Pattern ASSIGNMENT = Pattern.compile("((?:NCCL|NVSHMEM)_\\w+)=(.*)");
  private static final List<String> FIELDS =
      List.of(
          "id",
          "gpus",
          "from",
          "fixed",
          "needs",
          "when",
          "workarounds",
          "confidence",
          "symptom",
          "remedy",
          "verified",
          "guessed",
          "source",
          "cues",
          "all_clear");
  private static final List<Defect> BUILT_IN =
      parse("defects.json", Tables.read(Defects.class, "defects.json"));

  private Defects() {}

  /// Gridlock's rows and the user's.
  public static List<Defect> installed() {
    return installed(System.getenv());
  }

  public static List<Defect> builtIn() {
    return BUILT_IN;
  }

  /// The user's are in the file `GRIDLOCK_DEFECTS`, or else in `gridlock/defects.json` among their
  /// configuration.
  public static List<Defect> installed(Map<String, String> environment) {
    return UserFiles.find(environment, "GRIDLOCK_DEFECTS", "defects.json")
        .map(Defects::with)
        .orElse(BUILT_IN);
  }

  /// A row of the file replaces the one of Gridlock's that has its `id`.
  private static List<Defect> with(Path file) {
    Map<String, Defect> rows = new LinkedHashMap<>();
    Stream.concat(BUILT_IN.stream(), parse(file.toString(), SmallFile.read(file)).stream())
        .forEach(row -> rows.put(row.id(), row));
    return List.copyOf(rows.values());
  }

  private static List<Defect> parse(String file, String text) {
    JsonRecord table = JsonRecord.parse(file, text);
    table.requireVersion(VERSION);
    if (!table.names().contains("defects")) {
      throw table.mistake("defects", "is missing; write {\"version\": 1, \"defects\": [...]}");
    }
    Set<String> ids = new HashSet<>();
    List<Defect> rows = new ArrayList<>();
    for (JsonRecord row : table.records("defects")) {
      rows.add(defect(row));
      if (!ids.add(rows.getLast().id())) {
        throw row.mistake("id", "is that of an earlier row");
      }
    }
    return rows;
  }

  private static Defect defect(JsonRecord row) {
    row.requireOnly(FIELDS, "a defect");
    Release from = row.parsed("from", "a version such as 2.28.9", Release::parse);
    Release fixed = row.parsed("fixed", "a version such as 2.28.9", Release::parse);
    if (from != null && fixed != null && !from.isBefore(fixed)) {
      throw row.mistake("fixed", "must be later than `from`: it is the first good version");
    }
    return new Defect(
        row.required("id"),
        phrases(row, "gpus", 2),
        from,
        fixed,
        row.texts("needs").stream()
            .map(need -> row.word("needs", Defect.Need.class, need))
            .collect(toSet()),
        assignments(row, "when"),
        assignments(row, "workarounds"),
        doubts(row),
        row.required("symptom"),
        row.required("remedy"),
        row.text("verified"),
        row.text("guessed"),
        row.required("source"),
        phrases(row, "cues", 6),
        phrases(row, "all_clear", 6));
  }

  private static @Nullable Set<Doubt> doubts(JsonRecord row) {
    String text = row.text("confidence").strip();
    if (text.equalsIgnoreCase(HAZARD)) {
      return null;
    }
    return switch (text.isEmpty()
        ? Confidence.LIKELY
        : row.word("confidence", Confidence.class, text)) {
      case PROVEN -> Set.of();
      case LIKELY -> Set.of(Doubt.INFERRED_CAUSE);
      case SUSPECTED -> Set.of(Doubt.CIRCUMSTANTIAL);
    };
  }

  /// They are looked for in every line of a log, where a short one would be found by chance.
  private static List<String> phrases(JsonRecord row, String name, int shortest) {
    List<String> phrases = row.texts(name).stream().map(String::strip).toList();
    if (!phrases.stream().allMatch(phrase -> phrase.matches("[ -~]{" + shortest + ",200}"))) {
      throw row.mistake(name, "must list phrases of " + shortest + " to 200 ASCII characters");
    }
    return phrases;
  }

  private static List<Defect.Assignment> assignments(JsonRecord row, String name) {
    List<Defect.Assignment> assignments = new ArrayList<>();
    for (String text : row.texts(name)) {
      Matcher parts = ASSIGNMENT.matcher(text.strip());
      if (!parts.matches()) {
        throw row.mistake(name, "must list settings such as NCCL_PROTO=^LL128, not `" + text + "`");
      }
      assignments.add(new Defect.Assignment(parts.group(1), parts.group(2)));
    }
    return assignments;
  }
}
