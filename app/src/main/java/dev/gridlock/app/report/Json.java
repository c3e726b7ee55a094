package dev.gridlock.app.report;

import dev.gridlock.simulator.Credentials;
import dev.gridlock.simulator.trace.RankList;
import java.io.Writer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;

/// Writes maps, lists and plain values as JSON. It streams, since data binding would double the
/// time of a short command.
public final class Json {
  private Json() {}

  /// A map that keeps its order, from alternating keys and values. A null value is JSON's null.
  public static Map<String, Object> object(@Nullable Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.put(
          String.valueOf(keysAndValues[i]),
          Objects.requireNonNullElse(keysAndValues[i + 1], Optional.empty()));
    }
    return object;
  }

  /// One document and a line break. A stream among the values is written as a list.
  public static void write(Map<String, Object> document, Writer out) {
    var context =
        new ObjectWriteContext.Base() {
          @Override
          public PrettyPrinter getPrettyPrinter() {
            return new DefaultPrettyPrinter(
                Separators.createDefaultInstance()
                    .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("")
                    .withObjectEmptySeparator(""));
          }
        };
    write(document, context, out);
  }

  /// Without indentation, for a large file that no person reads.
  static void writeCompact(Map<String, Object> document, Writer out) {
    write(document, ObjectWriteContext.empty(), out);
  }

  private static void write(Map<String, Object> document, ObjectWriteContext context, Writer out) {
    try (JsonGenerator json =
        JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build()
            .createGenerator(context, out)) {
      write(document, json);
      json.writeRaw('\n');
    }
  }

  private static void write(@Nullable Object value, JsonGenerator json) {
    if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      map.forEach((key, item) -> write(item, json.writeName(key.toString())));
      json.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      write(items.stream(), json);
    } else if (value instanceof Stream<?> items) {
      json.writeStartArray();
      items.forEachOrdered(item -> write(item, json));
      json.writeEndArray();
    } else if (value instanceof RankList ranks) {
      json.writeArray(ranks.toArray(), 0, ranks.size());
    } else if (value instanceof Double number) {
      json.writeNumber(number);
    } else if (value instanceof Number number) {
      json.writeNumber(number.longValue());
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value == null || value.equals(Optional.empty())) {
      json.writeNull();
    } else {
      json.writeString(Credentials.masked(value.toString()));
    }
  }
}
