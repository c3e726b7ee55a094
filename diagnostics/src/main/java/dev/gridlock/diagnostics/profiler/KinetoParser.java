package dev.gridlock.diagnostics.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Streams the JSON of PyTorch's profiler, and keeps a few numbers of each event that matters.
final class KinetoParser {
  /// Shorter spans on the host explain no delay, and are most of a file.
  private static final long SHORTEST_SPAN = 10_000;

  private static final long MAX_NANOS = 1L << 61;
  private static final byte[] CORRELATION = "\"correlation\"".getBytes(UTF_8);

  // The keys of an event, as their bytes in one word.
  private static final long PHASE = word("ph");
  private static final long CATEGORY = word("cat");
  private static final long NAME = word("name");
  private static final long PROCESS = word("pid");
  private static final long THREAD = word("tid");
  private static final long START = word("ts");
  private static final long DURATION = word("dur");
  private static final long ARGUMENTS = word("args");

  private enum Category {
    GPU,
    CUDA,
    OPERATOR,
    RANGE,
    OTHER
  }

  /// Where a value of the current event lies in the window. It is empty if the event has none.
  private static final class Value {
    int from;
    int to;
  }

  private final JsonWindow json;
  private final KinetoEvents events = new KinetoEvents();
  private final Names categoryNames = new Names();
  private final List<Category> categories = new ArrayList<>();
  private final Long2IntOpenHashMap tracks = new Long2IntOpenHashMap();
  private final Value phase = new Value();
  private final Value category = new Value();
  private final Value name = new Value();
  private final Value process = new Value();
  private final Value thread = new Value();
  private final Value start = new Value();
  private final Value duration = new Value();
  private final Value arguments = new Value();
  private final Value ignored = new Value();
  private final Value[] values = {
    phase, category, name, process, thread, start, duration, arguments
  };
  private boolean inEvents;

  private KinetoParser(InputStream content) {
    json = new JsonWindow(content);
  }

  private static long word(String key) {
    long word = 0;
    for (int i = 0; i < key.length(); i++) {
      word |= (long) key.charAt(i) << (Byte.SIZE * i);
    }
    return word;
  }

  static KinetoEvents parse(InputStream content) throws IOException {
    KinetoParser parser = new KinetoParser(content);
    JsonWindow.Piece next = () -> parser.inEvents ? parser.event() : parser.member();
    boolean goesOn = parser.json.whole(() -> parser.json.take('{'));
    while (goesOn) {
      goesOn = parser.json.whole(next);
    }
    return parser.events;
  }

  /// Reads a key of the document with its value. Returns false at the document's end.
  private boolean member() throws IOException {
    json.take(',');
    if (json.take('}')) {
      return false;
    }
    json.expect('"');
    int keyStart = json.at;
    json.finishString();
    String key = new String(json.bytes, keyStart, json.at - 1 - keyStart, UTF_8);
    json.expect(':');
    if (key.equals("traceEvents") && json.take('[')) {
      inEvents = true;
      return true;
    }
    int from = json.at;
    json.skipValue();
    switch (key) {
      case "distributedInfo" -> events.distributedInfo = JsonValues.map(json.parsed(from, json.at));
      case "host_name" -> events.hostName = JsonValues.text(json.parsed(from, json.at));
      case "baseTimeNanoseconds" ->
          events.base = Math.clamp(JsonValues.number(json.parsed(from, json.at), 0), 0, MAX_NANOS);
      default -> {}
    }
    return true;
  }

  private boolean event() throws IOException {
    json.take(',');
    if (json.take(']')) {
      inEvents = false;
    } else if (json.take('{')) {
      for (Value value : values) {
        value.from = 0;
        value.to = 0;
      }
      if (fields() && isText(category) && isText(name)) {
        keep(category());
      }
    } else {
      json.skipValue();
    }
    return true;
  }

  /// Reads an event to its end, and says whether it is a span. The rest of any other is passed
  /// over.
  private boolean fields() throws IOException {
    for (boolean more = json.peek() != '}'; more; more = json.take(',')) {
      field();
      if (phase.to > 0 && json.bytes[phase.from + 1] != 'X') {
        json.finishNested('{', '}');
        return false;
      }
    }
    json.expect('}');
    return phase.to > 0;
  }

  private void field() throws IOException {
    json.expect('"');
    int from = json.at;
    json.finishString();
    int length = json.at - 1 - from;
    long key = length < Long.BYTES ? json.word(from) & ((1L << (Byte.SIZE * length)) - 1) : 0;
    json.expect(':');
    json.peek();
    Value value = valueOf(key);
    value.from = json.at;
    if (key == NAME && json.take('"')) {
      json.finishName();
    } else {
      json.skipValue();
    }
    value.to = json.at;
  }

  private Value valueOf(long key) {
    if (key == PHASE || key == CATEGORY) {
      return key == PHASE ? phase : category;
    }
    if (key == PROCESS || key == THREAD) {
      return key == PROCESS ? process : thread;
    }
    if (key == START || key == DURATION) {
      return key == START ? start : duration;
    }
    return key == NAME ? name : key == ARGUMENTS ? arguments : ignored;
  }

  private boolean isText(Value value) {
    return value.to > value.from && json.bytes[value.from] == '"';
  }

  private Category category() {
    int number = categoryNames.number(json, category.from + 1, category.to - 1);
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

  private void keep(Category kind) throws IOException {
    if (kind == Category.OTHER) {
      return;
    }
    int number = events.names.number(json, name.from + 1, name.to - 1);
    Names.Meaning meaning = events.names.meaning(number);
    boolean onHost = kind == Category.OPERATOR || kind == Category.RANGE;
    long length = nanos(duration);
    boolean negligible =
        onHost
            && length < SHORTEST_SPAN
            && !meaning.isAboutCalls()
            && meaning != Names.Meaning.STEP;
    long from = negligible || length < 0 ? -1 : nanos(start);
    if (from < 0) {
      return;
    }
    Spans spans = onHost ? events.host : kind == Category.GPU ? events.gpu : events.cuda;
    int span = spans.add(from, from + length, number, track(kind), onHost ? 0 : correlation());
    if (kind == Category.OPERATOR) {
      events.operators.set(span);
    }
    if (meaning.isAboutCalls() && kind != Category.CUDA) {
      Map<?, ?> all =
          arguments.to == 0 ? Map.of() : JsonValues.map(json.parsed(arguments.from, arguments.to));
      (onHost ? events.hostArguments : events.gpuArguments).put(span, CallArguments.of(all));
    }
  }

  private int track(Category kind) {
    long id = digits(thread.from, thread.to);
    long key = (kind == Category.GPU ? digits(process.from, process.to) + 1 : 0) << 48 ^ id;
    int track = tracks.getOrDefault(key, -1);
    if (track < 0) {
      track = tracks.size();
      tracks.put(key, track);
      events.trackIds.add(id);
    }
    return track;
  }

  private int correlation() {
    int key = json.find(CORRELATION, arguments.from, arguments.to);
    int end = key;
    while (key >= 0 && end < arguments.to && json.bytes[end] != ',') {
      end++;
    }
    return (int) digits(key, end);
  }

  /// The number that the digits in a stretch make. Old files write a stream as `"stream 7"`.
  private long digits(int from, int to) {
    long number = 0;
    for (int at = from; at < to; at++) {
      number = isDigit(at) ? 10 * number + json.bytes[at] - '0' : number;
    }
    return number;
  }

  private boolean isDigit(int at) {
    return json.bytes[at] >= '0' && json.bytes[at] <= '9';
  }

  /// -1 for what is no time. Microseconds since 1970 with decimals have more digits than a double.
  private long nanos(Value value) {
    int end = value.to - (isText(value) ? 1 : 0);
    int from = value.from + (isText(value) ? 1 : 0);
    int at = from;
    long whole = 0;
    for (; at < end && at - from < 16 && isDigit(at); at++) {
      whole = 10 * whole + json.bytes[at] - '0';
    }
    long fraction = 0;
    if (at < end && json.bytes[at] == '.') {
      for (int scale = 100; ++at < end && isDigit(at); scale /= 10) {
        fraction += (long) scale * (json.bytes[at] - '0');
      }
    }
    if (at < end) {
      String text = new String(json.bytes, from, Math.min(64, end - from), UTF_8);
      double micros =
          text.matches("[0-9]+(\\.[0-9]+)?[eE][-+]?[0-9]+") ? Double.parseDouble(text) : -1;
      return micros >= 0 && micros * 1000 <= MAX_NANOS ? Math.round(1000 * micros) : -1;
    }
    return end > from && whole <= MAX_NANOS / 1000 ? 1000 * whole + fraction : -1;
  }
}
