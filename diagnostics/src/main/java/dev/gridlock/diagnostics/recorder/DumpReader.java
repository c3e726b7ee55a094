package dev.gridlock.diagnostics.recorder;

import static java.util.stream.Collectors.joining;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.input.RankFolders;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.RankList;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads the dumps of one job, from any number of threads.
public final class DumpReader {
  private static final int MAX_PICKLE = 1 << 30;
  private static final int SHORT_FILE = 1024;
  private static final List<String> KEYS =
      List.of(
          "pg_config",
          "pg_status",
          "nccl_comm_state",
          "comm_lib_version",
          "nccl_version",
          "record_id",
          "seq_id",
          "profiling_name",
          "process_group",
          "frames");
  private static final Pattern RANK =
      Pattern.compile("(?i).*rank[-_.]?(\\d{1,7})(?!\\d)(?:\\D.*)?|.*?(?<!\\d)(\\d{1,7})\\D*");

  // Every dump repeats the same stacks and member lists.
  private final Map<List<CallSite>, CallSite> sites = new ConcurrentHashMap<>();
  private final Map<String, RankList> memberLists = new ConcurrentHashMap<>();
  private final ConcurrentLinkedQueue<byte[]> buffers = new ConcurrentLinkedQueue<>();

  /// Whether a file that starts like this, one character for each byte, may be a dump.
  public static boolean recognises(String head) {
    return (isPickle(head) && hasDumpKeys(head))
        || (head.replaceFirst("^\u00ef\u00bb\u00bf", "").stripLeading().startsWith("{")
            && hasDumpKeys(head)
            && Stream.of("\"entries\"", "\"pg_config\"", "\"comm_lib_version\"")
                .anyMatch(head::contains));
  }

  /// A checkpoint is a pickled dictionary too, and must not be loaded to find that out. A short
  /// file costs nothing, and may be a dump that was cut off.
  private static boolean hasDumpKeys(String head) {
    return head.length() < SHORT_FILE || KEYS.stream().anyMatch(head::contains);
  }

  /// A protocol number and then a dictionary, which later protocols put in a frame.
  private static boolean isPickle(String head) {
    return head.startsWith("\u0080") && head.startsWith("}", head.startsWith("\u0095", 2) ? 11 : 2);
  }

  public Dump read(String file, String head, InputStream content) throws IOException {
    Entries entries = new Entries(sites);
    Object root = isPickle(head) ? unpickle(content, entries) : JsonDump.read(content, entries);
    Map<?, ?> top = map(root);
    if (!top.containsKey("pg_config") && entries.recorded().size() == 0) {
      throw new IOException("it is not a Flight Recorder dump");
    }
    Map<String, RankList> members = new HashMap<>();
    Map<String, String> descriptions = new HashMap<>();
    map(top.get("pg_config"))
        .forEach(
            (name, group) -> {
              members.put(text(name), members(map(group).get("ranks")));
              descriptions.put(text(name), text(map(group).get("desc")));
            });
    entries.finish();
    return new Dump(
        file,
        rank(file),
        text(top.get("comm_lib_version")) + text(top.get("nccl_version")),
        members,
        descriptions,
        completed(map(top.get("pg_status")), members.keySet(), entries.groupOfId()),
        entries.recorded());
  }

  private @Nullable Object unpickle(InputStream content, Entries entries) throws IOException {
    byte[] bytes = Objects.requireNonNullElseGet(buffers.poll(), () -> new byte[1 << 16]);
    int length = content.readNBytes(bytes, 0, bytes.length);
    while (length == bytes.length) {
      if (length >= MAX_PICKLE) {
        throw new IOException("it is larger than 1 GiB, the limit for one pickle");
      }
      bytes = Arrays.copyOf(bytes, 2 * length);
      length += content.readNBytes(bytes, length, length);
    }
    Object root = new Unpickler(bytes, length, entries).read();
    buffers.add(bytes);
    return root;
  }

  private static int rank(String file) throws IOException {
    Matcher name =
        RANK.matcher(file.substring(Math.max(file.lastIndexOf('/') + 1, file.length() - 255)));
    boolean numbered = name.matches();
    int rank =
        numbered && name.group(1) != null
            ? Integer.parseInt(name.group(1))
            : RankFolders.rank(file);
    if (rank < 0) {
      rank = numbered ? Integer.parseInt(name.group(2)) : RankFolders.localRank(file);
    }
    if (rank < 0 || rank >= Grid.MAX_RANKS) {
      throw new IOException("a dump's rank is only in its file name; end the name in that number");
    }
    return rank;
  }

  private RankList members(@Nullable Object ranks) {
    String text =
        ranks instanceof List<?> list
            ? list.stream().map(rank -> Long.toString(number(rank))).collect(joining(","))
            : text(ranks);
    return memberLists.computeIfAbsent(
        text,
        _ ->
            RankList.of(
                Arrays.stream(text.split("\\D+"))
                    .mapToInt(DumpReader::number)
                    .filter(rank -> rank >= 0 && rank < Grid.MAX_RANKS)
                    .distinct()
                    .toArray()));
  }

  /// The status is filed under the process's own numbers, which only entries tie to names. Where
  /// entries are gone, numbers and names still pair up, because both count up as groups are made.
  private static Map<String, Integer> completed(
      Map<?, ?> status, Set<String> groups, Map<Integer, String> groupOfId) {
    List<Integer> ids = status.keySet().stream().map(DumpReader::number).sorted().toList();
    List<String> names =
        groups.stream().sorted(Comparator.comparingInt(DumpReader::number)).toList();
    Map<Integer, String> paired = new HashMap<>();
    if (ids.size() == names.size() && names.stream().allMatch(name -> number(name) >= 0)) {
      IntStream.range(0, ids.size()).forEach(at -> paired.put(ids.get(at), names.get(at)));
    }
    Map<String, Integer> completed = new HashMap<>();
    (paired.entrySet().containsAll(groupOfId.entrySet()) ? paired : groupOfId)
        .forEach(
            (id, name) ->
                completed.put(
                    name, number(map(status.get(id.toString())).get("last_completed_collective"))));
    return completed;
  }

  private static Map<?, ?> map(@Nullable Object value) {
    return value instanceof Map<?, ?> map ? map : Map.of();
  }

  private static String text(@Nullable Object value) {
    return value instanceof String text ? text : "";
  }

  /// JSON dumps spell some numbers as text. Anything else is -1.
  private static int number(@Nullable Object value) {
    if (value instanceof Long number) {
      return number.intValue();
    }
    String digits = text(value);
    return !digits.isEmpty()
            && digits.length() < 10
            && digits.chars().allMatch(c -> c >= '0' && c <= '9')
        ? Integer.parseInt(digits)
        : -1;
  }
}
