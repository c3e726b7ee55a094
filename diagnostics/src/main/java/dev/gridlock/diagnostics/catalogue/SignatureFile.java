package dev.gridlock.diagnostics.catalogue;

import com.google.re2j.PatternSyntaxException;
import dev.gridlock.diagnostics.catalogue.LogSignature.Blames;
import dev.gridlock.diagnostics.catalogue.LogSignature.Printer;
import dev.gridlock.diagnostics.catalogue.LogSignature.Role;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.input.Cues;
import dev.gridlock.diagnostics.input.JsonRecord;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.report.Cause;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/// Reads a file of the catalogue's rows.
final class SignatureFile {
  private static final int VERSION = 1;
  private static final int MAX_PATTERN = 500;
  private static final int MAX_REPEATS = 1000;
  private static final Pattern COUNT = Pattern.compile("\\{(?:\\d*,)?(\\d{1,4}),?}");
  private static final List<String> FIELDS =
      List.of(
          "id", "emitter", "text", "pattern", "unless", "from", "fixed", "role", "fact", "cause",
          "blames", "action", "meaning", "remedy", "source", "example");

  private SignatureFile() {}

  /// Gridlock's own rows, which a test has checked.
  static List<LogSignature> builtIn(String file, String text) {
    return JsonRecord.parse(file, text).records("signatures").stream()
        .map(SignatureFile::row)
        .toList();
  }

  /// A user's rows.
  ///
  /// @throws InputException at the first mistake
  static List<LogSignature> checked(String file, String text, List<LogSignature> builtIn) {
    JsonRecord table = JsonRecord.parse(file, text);
    table.requireVersion(VERSION);
    if (!table.names().contains("signatures")) {
      throw table.mistake(
          "signatures", "is missing; write {\"version\": 1, \"signatures\": [...]}");
    }
    Map<String, LogSignature> rows = new LinkedHashMap<>();
    for (JsonRecord record : table.records("signatures")) {
      record.requireOnly(FIELDS, "a signature");
      LogSignature row = row(record);
      check(record, row);
      // The rules rely on what these rows' groups hold.
      if (row.fact() != null
          && builtIn.stream()
              .noneMatch(
                  own -> own.fact() == row.fact() && own.pattern().isSameAs(row.pattern()))) {
        throw record.mistake(
            "fact", "is only for a row with the `pattern` of Gridlock's row for that fact");
      }
      if (rows.put(row.id(), row) != null) {
        throw record.mistake("id", "is that of an earlier row");
      }
    }
    return List.copyOf(rows.values());
  }

  private static LogSignature row(JsonRecord row) {
    return new LogSignature(
        row.required("id"),
        row.word("emitter", Printer.ANY),
        row.text("text"),
        new LinePattern(row.text("pattern")),
        new LinePattern(row.text("unless")),
        row.parsed("from", "a version such as 2.28.9", Release::parse),
        row.parsed("fixed", "a version such as 2.28.9", Release::parse),
        row.word("role", Role.CAUSE),
        row.names().contains("fact") ? row.word("fact", FactType.FAULT) : null,
        row.word("cause", Cause.UNEXPLAINED),
        row.word("blames", Blames.NOBODY),
        row.word("action", Action.INVESTIGATE),
        row.required("meaning"),
        row.text("remedy"),
        row.text("source"),
        row.required("example"));
  }

  private static void check(JsonRecord record, LogSignature row) {
    if (!row.id().matches("[\\w.-]{1,80}")) {
      throw record.mistake("id", "must be letters, digits and hyphens");
    }
    if (row.text().strip().length() < Cues.SHORTEST) {
      throw record.mistake(
          "text", "must be " + Cues.SHORTEST + " or more characters of the message");
    }
    check(record, "pattern", row.pattern());
    check(record, "unless", row.unless());
    Set<String> groups = row.pattern().compiled().namedGroups().keySet();
    if (row.blames() == Blames.PEER && !groups.contains("peer") && !groups.contains("address")) {
      throw record.mistake("blames", "is peer, so `pattern` needs a group named peer or address");
    }
    if (row.role() == Role.INFORMATION && row.fact() == null) {
      throw record.mistake("role", "is information, so the row needs a `fact`");
    }
    if (Catalogue.fit(row, row.example()) == null) {
      throw record.mistake("example", "does not fit the row's `text`, `pattern` and `unless`");
    }
  }

  /// RE2 writes a counted repeat out in full, so nested ones could fill the memory.
  private static void check(JsonRecord record, String name, LinePattern pattern) {
    double repeats =
        COUNT
            .matcher(record.text(name))
            .results()
            .mapToDouble(count -> Math.max(1, Integer.parseInt(count.group(1))))
            .reduce(1, (product, count) -> product * count);
    if (pattern.length() > MAX_PATTERN
        || (repeats > MAX_REPEATS && record.text(name).contains("){"))) {
      throw record.mistake(
          name,
          "is too large; keep to " + MAX_PATTERN + " characters, and use + or * for large counts");
    }
    try {
      pattern.compiled();
    } catch (PatternSyntaxException e) {
      throw record.mistake(name, "is not in RE2's syntax: " + e.getDescription());
    }
  }
}
