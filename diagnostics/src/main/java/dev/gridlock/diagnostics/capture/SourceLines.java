package dev.gridlock.diagnostics.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.ExternalCommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/// Turns the addresses in capture files into source lines, with `addr2line`.
public final class SourceLines {
  private static final Pattern PLACE = Pattern.compile("(.+):(\\d{1,9})(?: \\(.*\\))?");
  private static final int PATIENCE_SECONDS = 30;
  private static final int BATCH = 2000;
  private static final long MAX_SOURCE_BYTES = 16 << 20;
  private static final int MAX_TEXT = 300;

  private record Address(String binary, long offset) {}

  private final Map<Address, SourceLine> lines = new LinkedHashMap<>();
  private final Map<String, List<String>> sources = new HashMap<>();

  /// Looks up what is not `known`, in the binaries that are still as they were.
  public SourceLines(List<CaptureFile> captureFiles, List<SourceLine> known) {
    known.forEach(line -> lines.put(new Address(line.binary(), line.offset()), line));
    Map<Definition.Binary, Set<Long>> wanted = new LinkedHashMap<>();
    captureFiles.stream()
        .flatMap(captureFile -> captureFile.facts().all(Definition.Address.class))
        .forEach(
            caller -> {
              Definition.Binary binary = caller.binary();
              if (binary != null
                  && !lines.containsKey(new Address(binary.path(), caller.offset()))) {
                wanted.computeIfAbsent(binary, _ -> new TreeSet<>()).add(caller.offset());
              }
            });
    wanted.forEach(
        (binary, offsets) -> {
          if (!binary.function().isEmpty()) {
            offsets.forEach(line -> addPython(binary, line));
          } else if (isWorthReading(binary)) {
            offsets.stream()
                .gather(Gatherers.windowFixed(BATCH))
                .forEach(batch -> lookUp(binary.path(), batch));
          }
        });
  }

  private void addPython(Definition.Binary code, long offset) {
    int line = Math.clamp(offset, 1, Integer.MAX_VALUE);
    String text = isUnchanged(code) ? text(code.path(), line) : "";
    lines.put(
        new Address(code.path(), offset),
        new SourceLine(code.path(), offset, code.function(), code.path(), line, text));
  }

  /// Python's packages are huge, and have no line numbers.
  private static boolean isWorthReading(Definition.Binary binary) {
    return isUnchanged(binary) && !binary.path().contains("-packages/");
  }

  private static boolean isUnchanged(Definition.Binary binary) {
    File file = new File(binary.path());
    return file.isAbsolute()
        && file.isFile()
        && file.length() == binary.size()
        && file.lastModified() / 1000 == binary.modified();
  }

  private void lookUp(String binary, List<Long> offsets) {
    List<String> command = new ArrayList<>(List.of("addr2line", "-f", "-C", "-e", binary));
    // A return address may already belong to the next line.
    offsets.forEach(offset -> command.add(Long.toHexString(offset - 1)));
    List<String> answer =
        ExternalCommand.output(command, Duration.ofSeconds(PATIENCE_SECONDS))
            .orElse("")
            .lines()
            .toList();
    for (int i = 0; i < offsets.size() && answer.size() == 2 * offsets.size(); i++) {
      String function = withoutParameters(answer.get(2 * i).replace("??", ""));
      Matcher place = PLACE.matcher(answer.get(2 * i + 1));
      int line = place.matches() ? Integer.parseInt(place.group(2)) : 0;
      lines.put(
          new Address(binary, offsets.get(i)),
          line == 0
              ? SourceLine.unknown(binary, offsets.get(i), function)
              : new SourceLine(
                  binary,
                  offsets.get(i),
                  function,
                  place.group(1),
                  line,
                  text(place.group(1), line)));
    }
  }

  static String withoutParameters(String function) {
    return function.replaceFirst("(?<=[\\w>])\\(.*", "");
  }

  private String text(String file, int line) {
    List<String> source = sources.computeIfAbsent(file, SourceLines::source);
    String text = line <= source.size() ? source.get(line - 1) : "";
    return text.substring(0, Math.min(MAX_TEXT, text.length()));
  }

  private static List<String> source(String name) {
    File file = new File(name);
    try {
      return file.isFile() && file.length() <= MAX_SOURCE_BYTES
          ? new String(Files.readAllBytes(file.toPath()), UTF_8).lines().toList()
          : List.of();
    } catch (IOException _) {
      return List.of();
    }
  }

  /// Null for code that belongs to no file.
  public @Nullable SourceLine of(Definition.@Nullable Address caller) {
    if (caller == null || caller.binary() == null) {
      return null;
    }
    Definition.Binary binary = caller.binary();
    return lines.getOrDefault(
        new Address(binary.path(), caller.offset()),
        SourceLine.unknown(binary.path(), caller.offset(), ""));
  }

  /// All that were known or found.
  public List<SourceLine> all() {
    return List.copyOf(lines.values());
  }
}
