package dev.gridlock.diagnostics.profiler;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.sym.PropertyNameMatcher;
import tools.jackson.core.util.Named;

/// Streams the JSON of PyTorch's profiler, and keeps a few numbers of each event that matters.
final class KinetoParser {
  /// Shorter spans on the host explain no delay, and are most of a file.
  private static final long SHORTEST_SPAN = 10_000;

  private static final long MAX_NANOS = 1L << 62;

  private static final PropertyNameMatcher FIELDS =
      matcher("ph", "cat", "name", "pid", "tid", "ts", "dur", "args");
  private static final PropertyNameMatcher CORRELATION = matcher("correlation");

  private enum Category {
    GPU,
    CUDA,
    OPERATOR,
    RANGE,
    OTHER
  }

  private final JsonParser parser;
  private final KinetoEvents events = new KinetoEvents();
  private final Names categoryNames = new Names();
  private final List<Category> categories = new ArrayList<>();
  private final Long2IntOpenHashMap tracks = new Long2IntOpenHashMap();

  // The event that is being read.
  private boolean isSpan;
  private @Nullable Category category;
  private int name;
  private long process;
  private long thread;
  private long start;
  private long duration;
  private int correlation;
  private @Nullable Map<String, Object> arguments;

  private KinetoParser(JsonParser parser) {
    this.parser = parser;
  }

  private static PropertyNameMatcher matcher(String... names) {
    return JsonValues.JSON.constructNameMatcher(
        Stream.of(names).map(Named::fromString).toList(), true);
  }

  static KinetoEvents parse(InputStream content) throws IOException {
    try (JsonParser parser =
        JsonValues.JSON.createParser(ObjectReadContext.empty(), new NameQuotes(content))) {
      return new KinetoParser(parser).document();
    } catch (JacksonException e) {
      int line = e.getLocation() == null ? 0 : e.getLocation().getLineNr();
      throw JsonValues.failure(
          e, "its JSON is cut short or damaged" + (line > 0 ? " at line " + line : ""));
    }
  }

  private KinetoEvents document() {
    parser.nextToken();
    for (String key = parser.nextName(); key != null; key = parser.nextName()) {
      JsonToken token = parser.nextToken();
      switch (key) {
        case "traceEvents" -> {
          while (token == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
            event();
          }
          parser.skipChildren();
        }
        case "distributedInfo" -> events.distributedInfo = JsonValues.object(parser);
        case "host_name" -> events.hostName = JsonValues.text(JsonValues.value(parser));
        case "baseTimeNanoseconds" ->
            events.base =
                Math.clamp(JsonValues.number(JsonValues.value(parser), 0), 0, MAX_NANOS / 2);
        default -> parser.skipChildren();
      }
    }
    return events;
  }

  private void event() {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      parser.skipChildren();
      return;
    }
    isSpan = true;
    category = null;
    name = -1;
    start = -1;
    duration = -1;
    correlation = 0;
    arguments = null;
    for (int field = parser.nextNameMatch(FIELDS);
        field != PropertyNameMatcher.MATCH_END_OBJECT;
        field = parser.nextNameMatch(FIELDS)) {
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_OBJECT && field == 7 && isWanted()) {
        readArguments();
      } else if (token.isStructStart()) {
        parser.skipChildren();
      } else if (isWanted()) {
        readField(field, token);
      }
    }
    if (isWanted() && category != null && name >= 0 && start >= 0 && duration >= 0) {
      keep(category);
    }
  }

  private boolean isWanted() {
    return isSpan && category != Category.OTHER;
  }

  private void readField(int field, JsonToken token) {
    switch (field) {
      case 0 ->
          isSpan =
              parser.getStringLength() == 1
                  && parser.getStringCharacters()[parser.getStringOffset()] == 'X';
      case 1 -> category = category();
      case 2 -> name = nameIn(events.names);
      case 3 -> process = identifier(token);
      case 4 -> thread = identifier(token);
      case 5 -> start = nanos();
      case 6 -> duration = nanos();
      default -> {}
    }
  }

  private int nameIn(Names names) {
    return names.number(
        parser.getStringCharacters(), parser.getStringOffset(), parser.getStringLength());
  }

  private Category category() {
    int number = nameIn(categoryNames);
    if (number == categories.size()) {
      categories.add(
          switch (categoryNames.text(number).toLowerCase(Locale.ROOT)) {
            case "kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset" -> Category.GPU;
            case "cuda_runtime", "cuda_driver", "runtime" -> Category.CUDA;
            case "cpu_op", "operator" -> Category.OPERATOR;
            case "user_annotation", "python_function" -> Category.RANGE;
            default -> Category.OTHER;
          });
    }
    return categories.get(number);
  }

  private long identifier(JsonToken token) {
    return token == JsonToken.VALUE_NUMBER_INT
            && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
        ? parser.getLongValue()
        : parser.getString().hashCode();
  }

  /// Microseconds since 1970 with three decimals have more digits than a double holds.
  private long nanos() {
    char[] text = parser.getStringCharacters();
    int from = parser.getStringOffset();
    int end = from + parser.getStringLength();
    long whole = 0;
    int at = from;
    for (; at < end && at - from < 16 && isDigit(text[at]); at++) {
      whole = 10 * whole + text[at] - '0';
    }
    long fraction = 0;
    if (at < end && text[at] == '.') {
      for (int scale = 100; ++at < end && isDigit(text[at]); scale /= 10) {
        fraction += (long) scale * (text[at] - '0');
      }
    }
    double micros =
        at == end ? whole : parser.currentToken().isNumeric() ? parser.getDoubleValue() : -1;
    if (micros < 0 || micros > MAX_NANOS / 2000.0) {
      return -1;
    }
    return at == end ? 1000 * whole + fraction : Math.round(1000 * micros);
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /// A file that another tool has rewritten may give the arguments before the name.
  private void readArguments() {
    if (name < 0 || category == null || isAboutCalls()) {
      arguments = JsonValues.object(parser);
      correlation = (int) JsonValues.number(arguments.get("correlation"), 0);
    } else if (category == Category.GPU || category == Category.CUDA) {
      for (int field = parser.nextNameMatch(CORRELATION);
          field != PropertyNameMatcher.MATCH_END_OBJECT;
          field = parser.nextNameMatch(CORRELATION)) {
        JsonToken token = parser.nextToken();
        if (field == 0 && token == JsonToken.VALUE_NUMBER_INT) {
          correlation = (int) identifier(token);
        }
        parser.skipChildren();
      }
    } else {
      parser.skipChildren();
    }
  }

  private boolean isAboutCalls() {
    return switch (events.names.meaning(name)) {
      case NCCL_KERNEL, CALL_ARGUMENTS, CALL_OPERATOR, GLOO_CALL -> true;
      default -> false;
    };
  }

  private void keep(Category kind) {
    boolean aboutCalls = isAboutCalls();
    boolean onHost = kind == Category.OPERATOR || kind == Category.RANGE;
    if (onHost
        && duration < SHORTEST_SPAN
        && !aboutCalls
        && events.names.meaning(name) != Names.Meaning.STEP) {
      return;
    }
    long key = (kind == Category.GPU ? process + 1 : 0) << 48 ^ thread;
    int track = tracks.getOrDefault(key, -1);
    if (track < 0) {
      track = tracks.size();
      tracks.put(key, track);
      events.trackIds.add(thread);
    }
    Spans spans = onHost ? events.host : kind == Category.GPU ? events.gpu : events.cuda;
    int span = spans.add(start, start + duration, name, track, correlation);
    if (kind == Category.OPERATOR) {
      events.operators.set(span);
    }
    if (aboutCalls && kind != Category.CUDA) {
      (onHost ? events.hostArguments : events.gpuArguments)
          .put(span, CallArguments.of(arguments == null ? Map.of() : arguments));
    }
  }
}
