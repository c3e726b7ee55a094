package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.diagnostics.evidence.Timestamps;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/// Undoes what a log service or a terminal did to a whole log: a table of CSV, the newest line
/// first, lines wrapped at a width. It judges by the file's first bytes.
final class Exports {
  /// What log services call the column or key that holds the line, in lower case.
  static final List<String> MESSAGE =
      List.of("log", "message", "@message", "textpayload", "_raw", "line", "msg", "content");

  private static final int HEAD = 1 << 15;
  private static final int MAX_REVERSED = 1 << 28;
  private static final int MAX_TITLE = 10;
  private static final int FEWEST_LINES = 4;

  private static final Pattern HEADER =
      Pattern.compile("(?:\u00ef\u00bb\u00bf)?[\\w@.\" -]++(?:,[\\w@.\" -]++)++");
  private static final Pattern EPOCH =
      Pattern.compile("^.{0,20}?(?<![\\w.])(1\\d{9})(?:\\d{3}){0,3}\\b");
  private static final CSVFormat CSV =
      CSVFormat.DEFAULT
          .builder()
          .setLenientEof(true)
          .setTrailingData(true)
          .setIgnoreEmptyLines(false)
          .get();

  private final BufferedInputStream content;
  private final List<String> head;
  private final boolean newestFirst;

  Exports(InputStream raw) throws IOException {
    content = new BufferedInputStream(raw);
    content.mark(HEAD);
    head = new String(content.readNBytes(HEAD), ISO_8859_1).lines().toList();
    content.reset();
    newestFirst = timesFall() || endsComeFirst();
  }

  /// The lines as the job printed them.
  InputStream lines() throws IOException {
    // A title may stand above the table.
    int header =
        IntStream.range(0, Math.min(head.size(), MAX_TITLE))
            .filter(at -> messageColumn(head.get(at)) >= 0)
            .findFirst()
            .orElse(-1);
    InputStream lines = header < 0 ? content : column(header, messageColumn(head.get(header)));
    return newestFirst ? reversed(lines) : lines;
  }

  boolean isNewestFirst() {
    return newestFirst;
  }

  /// Whether NCCL's longest lines all end at one width, and go on in a line without a header.
  boolean isWrapped() {
    int width = head.stream().mapToInt(String::length).max().orElse(0);
    int[] full =
        IntStream.range(0, head.size() - 1)
            .filter(at -> head.get(at).length() == width && head.get(at).contains(" NCCL INFO "))
            .toArray();
    return full.length >= FEWEST_LINES
        && IntStream.of(full).filter(at -> !head.get(at + 1).contains("NCCL ")).count()
            > 0.8 * full.length;
  }

  private boolean timesFall() {
    List<Long> times =
        head.stream().limit(100).map(Exports::time).filter(Objects::nonNull).toList();
    int falls = 0;
    for (int at = 1; at < times.size(); at++) {
      if (times.get(at) > times.get(at - 1)) {
        return false;
      }
      falls += times.get(at) < times.get(at - 1) ? 1 : 0;
    }
    return falls >= FEWEST_LINES;
  }

  private static @Nullable Long time(String line) {
    Matcher epoch = EPOCH.matcher(line);
    return epoch.find()
        ? Long.valueOf(epoch.group().substring(epoch.start(1)))
        : Timestamps.in(line);
  }

  /// Whether a communicator's creation ends before any begins.
  private boolean endsComeFirst() {
    List<String> stages = head.stream().filter(line -> line.contains(" - Init ")).toList();
    return stages.size() > 1
        && stages.getFirst().contains("Init COMPLETE")
        && stages.getLast().contains("Init START")
        && head.stream()
            .limit(head.indexOf(stages.getFirst()))
            .noneMatch(line -> line.contains("Bootstrap"))
        && head.stream()
            .skip(head.lastIndexOf(stages.getLast()))
            .anyMatch(line -> line.contains("Bootstrap"));
  }

  private static int messageColumn(String header) {
    if (!HEADER.matcher(header).matches()) {
      return -1;
    }
    List<String> names =
        Stream.of(header.split(",", -1))
            .map(name -> name.replaceAll("[^\\w@]", "").toLowerCase(Locale.ROOT))
            .toList();
    return MESSAGE.stream().mapToInt(names::indexOf).filter(at -> at >= 0).findFirst().orElse(-1);
  }

  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  private InputStream column(int header, int column) throws IOException {
    Iterator<CSVRecord> rows = CSV.parse(new InputStreamReader(content, ISO_8859_1)).iterator();
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          @Override
          public boolean hasMoreElements() {
            return rows.hasNext();
          }

          @Override
          public InputStream nextElement() {
            CSVRecord row = rows.next();
            String text =
                row.getRecordNumber() > header && column < row.size()
                    ? row.get(column).stripTrailing()
                    : String.join(",", row.toList());
            // The lines of one message keep their order.
            return new ByteArrayInputStream(
                ((newestFirst ? text.replace('\n', '\r') : text) + "\n").getBytes(ISO_8859_1));
          }
        });
  }

  private static InputStream reversed(InputStream lines) throws IOException {
    byte[] text = lines.readNBytes(MAX_REVERSED);
    if (text.length == MAX_REVERSED) {
      throw new IOException(
          "its newest line comes first, and it is over 256 MiB; turn it round with `tac`");
    }
    List<String> all = List.of(new String(text, ISO_8859_1).split("\n", 0));
    return new ByteArrayInputStream(String.join("\n", all.reversed()).getBytes(ISO_8859_1));
  }
}
