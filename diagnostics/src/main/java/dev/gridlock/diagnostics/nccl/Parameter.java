package dev.gridlock.diagnostics.nccl;

import dev.gridlock.diagnostics.input.Tables;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/// A variable that some release of NCCL reads.
///
/// @param last null if [#NEWEST] still reads it
/// @param preset what NCCL takes when it is unset, or empty
public record Parameter(
    String name,
    Type type,
    Release first,
    @Nullable Release last,
    Agreement agreement,
    String preset) {
  /// The newest release whose variables the table lists.
  public static final Release NEWEST = new Release(2, 32, 3);

  private static final Map<String, Parameter> TABLE = load();

  /// How its value is read.
  public enum Type {
    INTEGER,
    BOOLEAN,
    STRING
  }

  /// Whether all ranks need one value. This is inferred from NCCL's source, which has no such list.
  public enum Agreement {
    /// Each rank works out from it how to talk to the others.
    MUST,
    SHOULD,
    FREE
  }

  /// In the order of their names.
  public static Collection<Parameter> all() {
    return Collections.unmodifiableCollection(TABLE.values());
  }

  public static @Nullable Parameter named(String name) {
    return TABLE.get(name);
  }

  public boolean isReadBy(Release release) {
    return !release.isBefore(first) && (last == null || !last.isBefore(release));
  }

  /// The same text for all values that NCCL takes alike. An empty value counts as unset.
  public String meaning(String value) {
    if (type == Type.INTEGER && !value.isEmpty()) {
      OptionalLong number = CInteger.parse(value);
      return number.isPresent() ? Long.toString(number.getAsLong()) : preset;
    }
    return (value.isEmpty() ? preset : value).toLowerCase(Locale.ROOT);
  }

  /// What to do about values that differ.
  public String remedy() {
    return "Give "
        + name
        + " one value on all ranks, or unset it everywhere. mpirun passes it to other hosts only with `-x "
        + name
        + "`; look in ~/.nccl.conf and /etc/nccl.conf too.";
  }

  private static Map<String, Parameter> load() {
    Map<String, Parameter> table = new LinkedHashMap<>();
    for (String line : Tables.read(Parameter.class, "parameters.csv").lines().skip(1).toList()) {
      String[] row = line.split(",", 6);
      table.put(
          row[0],
          new Parameter(
              row[0],
              Type.valueOf(row[1].toUpperCase(Locale.ROOT)),
              Release.parse(row[2]).orElseThrow(),
              Release.parse(row[3]).orElse(null),
              Agreement.valueOf(row[4].toUpperCase(Locale.ROOT)),
              row[5]));
    }
    return table;
  }
}
