package dev.gridlock.diagnostics.input;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.BooleanUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/// A small JSON object that a person may have edited. It remembers its lines, so that a mistake or
/// a finding can point at one. A field that is absent or null has its empty value.
public final class JsonRecord {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private record Field(Object value, int line) {}

  private final Location at;
  private final Map<String, Field> fields = new LinkedHashMap<>();

  private JsonRecord(Location at) {
    this.at = at;
  }

  /// Refuses a text that is not one JSON object.
  public static JsonRecord parse(String file, String text) {
    try (JsonParser json = FACTORY.createParser(ObjectReadContext.empty(), text)) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new InputException(file + " does not hold a JSON object");
      }
      JsonRecord whole = object(file, json);
      if (json.nextToken() != null) {
        throw new InputException(
            Location.of(file, line(json))
                + ": more follows the object; give each a file of its own");
      }
      return whole;
    } catch (JacksonException e) {
      int line = e.getLocation() == null ? 0 : Math.max(0, e.getLocation().getLineNr());
      String reason =
          String.valueOf(e.getOriginalMessage()).replaceFirst("(?s) \\((start marker|for ).*", "");
      throw new InputException(Location.of(file, line) + ": this is not valid JSON: " + reason, e);
    }
  }

  private static JsonRecord object(String file, JsonParser json) {
    JsonRecord object = new JsonRecord(Location.of(file, line(json)));
    for (String name = json.nextName(); name != null; name = json.nextName()) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        int line = line(json);
        object.fields.put(name, new Field(value(file, json), line));
      }
    }
    return object;
  }

  private static Object value(String file, JsonParser json) {
    if (json.isExpectedStartArrayToken()) {
      List<Object> items = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(file, json));
      }
      return items;
    }
    return json.isExpectedStartObjectToken() ? object(file, json) : json.getString();
  }

  private static int line(JsonParser json) {
    return json.currentTokenLocation().getLineNr();
  }

  public Location at() {
    return at;
  }

  /// Where the field is, or else the object.
  public Location at(String name) {
    Field field = fields.get(name);
    return field == null ? at : Location.of(at.file(), field.line());
  }

  public Set<String> names() {
    return fields.keySet();
  }

  public String text(String name) {
    Field field = fields.get(name);
    if (field == null) {
      return "";
    }
    if (field.value() instanceof String text) {
      return text;
    }
    throw mistake(name, "must be one value, not a list or an object");
  }

  public String required(String name) {
    if (text(name).isBlank()) {
      throw mistake(name, "is missing");
    }
    return text(name).strip();
  }

  /// What `parser` makes of the text, or null if there is none.
  public <T> @Nullable T parsed(
      String name, String expected, Function<String, Optional<T>> parser) {
    String text = text(name).strip();
    return text.isEmpty()
        ? null
        : parser
            .apply(text)
            .orElseThrow(() -> mistake(name, "must be " + expected + ", not `" + text + "`"));
  }

  public boolean flag(String name) {
    return Boolean.TRUE.equals(
        parsed(
            name,
            "true or false",
            text -> Optional.ofNullable(BooleanUtils.toBooleanObject(text))));
  }

  public long number(String name, long otherwise) {
    Long number =
        parsed(
            name,
            "a whole number",
            text -> Optional.of(text).filter(JsonRecord::isNumber).map(Long::valueOf));
    return number == null ? otherwise : number;
  }

  private static boolean isNumber(String text) {
    return text.length() <= 18 && text.chars().allMatch(digit -> digit >= '0' && digit <= '9');
  }

  /// A single value counts as a list of one.
  public List<String> texts(String name) {
    return list(name, String.class, "must list plain values");
  }

  public List<JsonRecord> records(String name) {
    return list(name, JsonRecord.class, "must list objects");
  }

  private <T> List<T> list(String name, Class<T> type, String complaint) {
    Field field = fields.get(name);
    List<?> items =
        field == null
            ? List.of()
            : field.value() instanceof List<?> list ? list : List.of(field.value());
    if (!items.stream().allMatch(type::isInstance)) {
      throw mistake(name, complaint);
    }
    return items.stream().map(type::cast).toList();
  }

  /// The constant that the field names, or `otherwise` if it is empty.
  public <E extends Enum<E>> E word(String name, E otherwise) {
    return text(name).isBlank()
        ? otherwise
        : word(name, otherwise.getDeclaringClass(), text(name).strip());
  }

  /// The constant that `text`, which stands in this field, names.
  public <E extends Enum<E>> E word(String name, Class<E> type, String text) {
    try {
      return Words.parse(type, "value", text);
    } catch (InputException e) {
      throw mistake(name, "has the " + e.getMessage());
    }
  }

  /// Refuses any other field.
  public void requireOnly(List<String> known, String what) {
    for (String name : names()) {
      if (!known.contains(name)) {
        throw mistake(name, "is no field of " + what + "; " + Words.suggestion(name, known));
      }
    }
  }

  public InputException mistake(String name, String complaint) {
    return new InputException(at(name) + ": `" + name + "` " + complaint);
  }

  /// Refuses a stored format's version that this release does not know.
  public void requireVersion(int known) {
    if (number("version", known) != known) {
      throw mistake(
          "version",
          "is " + text("version") + ", but this Gridlock reads " + known + "; upgrade it");
    }
  }
}
