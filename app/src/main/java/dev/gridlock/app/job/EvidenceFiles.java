package dev.gridlock.app.job;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Playback;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The files behind a real job's trace, as lines to read, and the rank that each belongs to.
public final class EvidenceFiles {
  /// The owner of a file that speaks of several ranks, or of none.
  public static final int SHARED = -1;

  private static final Pattern NUMBER = Pattern.compile("\\d{1,19}");

  /// Some lines, and the one among them that is meant, or 0.
  public record Page(Excerpt excerpt, int line) {}

  private final Playback playback;
  private final RankRecords records;
  private final Map<String, Integer> owners = new HashMap<>();

  /// The calls of each dump and capture file, which have no lines of their own.
  private final Map<String, IntList> entries = new HashMap<>();

  private final List<String> names;

  /// Takes time in proportion to the calls of a real job.
  public EvidenceFiles(Playback playback) {
    this.playback = playback;
    records = new RankRecords(playback);
    Trace trace = playback.trace();
    if (trace.origin() instanceof Origin.Captured) {
      addCalls(trace.calls());
      trace.observations().forEach(this::add);
      trace.observations().stream()
          .flatMap(seen -> Stream.ofNullable(seen.at()))
          .forEach(at -> owners.putIfAbsent(at.file(), SHARED));
      owners.remove("");
    }
    // Padded numbers put rank 9 before rank 10.
    Map<String, String> padded = new TreeMap<>();
    owners
        .keySet()
        .forEach(
            name ->
                padded.put(
                    NUMBER
                            .matcher(name)
                            .replaceAll(
                                number -> "0".repeat(19 - number.group().length()) + number.group())
                        + "\0"
                        + name,
                    name));
    names = List.copyOf(padded.values());
  }

  private void addCalls(Calls calls) {
    List<String> files = calls.files().values();
    IntList[] byFile = new IntList[files.size()];
    Arrays.setAll(byFile, _ -> new IntArrayList());
    for (int call = 0; call < calls.size(); call++) {
      if (calls.fileNumber(call) >= 0) {
        byFile[calls.fileNumber(call)].add(call);
      }
    }
    for (int number = 0; number < byFile.length; number++) {
      String file = files.get(number);
      IntList made = byFile[number];
      made.intStream().map(calls::rank).distinct().limit(2).forEach(rank -> own(file, rank));
      if (!made.isEmpty() && requireNonNull(calls.record(made.getInt(0))).line() == 0) {
        entries.put(file, made);
      }
    }
  }

  private void add(Observation seen) {
    Location at = seen.at();
    if (at == null) {
      return;
    }
    if (seen.rank() >= 0) {
      own(at.file(), seen.rank());
    }
    if (seen.name().equals(FactType.PID.code()) && seen.rank() >= 0 && at.line() == 0) {
      Trace trace = playback.trace();
      entries.computeIfAbsent(
          at.file(),
          _ ->
              IntArrayList.toList(
                  IntStream.range(0, trace.callCount(seen.rank()))
                      .map(position -> trace.call(seen.rank(), position))));
    }
  }

  private void own(String file, int rank) {
    owners.merge(file, rank, (one, other) -> one.equals(other) ? one : SHARED);
  }

  public Playback playback() {
    return playback;
  }

  public RankRecords records() {
    return records;
  }

  /// In the order of their numbers.
  public List<String> names() {
    return names;
  }

  public boolean contains(String file) {
    return owners.containsKey(file);
  }

  /// The one rank that the file speaks of, or [#SHARED].
  public int owner(String file) {
    return owners.getOrDefault(file, SHARED);
  }

  /// The most telling place in the rank's own evidence: its stack, or else its last line.
  public Optional<Location> placeOf(int rank) {
    return Stream.of(
            Stream.ofNullable(records.stack(rank))
                .flatMap(stack -> Stream.ofNullable(stack.record())),
            records.lastLines(rank).reversed().stream(),
            names.stream().filter(name -> owner(name) == rank).map(name -> Location.of(name, 0)))
        .flatMap(places -> places)
        .filter(at -> contains(at.file()))
        .findFirst();
  }

  /// The place itself or, for a dump, the line on which this call is spelled out.
  public Location lineOf(int call, Location at) {
    IntList calls = entries.get(at.file());
    return calls == null ? at : Location.of(at.file(), calls.indexOf(call) + 1);
  }

  /// What the report says about this very place, or empty.
  public String remark(Location at) {
    return playback.report().findings().stream()
        .flatMap(finding -> finding.evidence().stream())
        .filter(
            citation -> citation.at().file().equals(at.file()) && citation.at().line() == at.line())
        .map(Citation::text)
        .findFirst()
        .orElse("");
  }

  /// Up to `count` lines around one. This may take a while, so call it off the UI thread.
  public Page around(Location at, int count) {
    IntList calls = entries.get(at.file());
    return calls != null && !calls.isEmpty()
        ? spelledOut(calls, at.line(), count)
        : read(
            at.file(),
            in -> new Page(Excerpt.read(in, Math.max(1, at.line() - count / 2), count), at.line()));
  }

  /// Passes on each line that the query finds, until `more` returns false. Returns whether it came
  /// to the end of the file.
  public boolean search(String file, LineSearch query, Predicate<Location> more) {
    IntList calls = entries.get(file);
    if (calls == null) {
      return read(file, in -> query.scan(in, file, more));
    }
    for (int line = 1; line <= calls.size(); line++) {
      String text = entry(calls.getInt(line - 1));
      if (query.matches(text) && !more.test(query.marked(file, line, text))) {
        return false;
      }
    }
    return true;
  }

  private interface Reading<T> {
    T from(InputStream in) throws IOException;
  }

  private static <T> T read(String name, Reading<T> reading) {
    File file = new File(name);
    if (file.exists() && !file.isFile()) {
      throw new InputException("this is not a plain file");
    }
    try (InputStream in = Diagnosis.open(name)) {
      return reading.from(in);
    } catch (NoSuchFileException | InvalidPathException e) {
      throw new InputException("this file is not on this machine", e);
    } catch (IOException e) {
      throw InputException.cannot("read", file.toPath(), e);
    }
  }

  /// Without a line, the entry in which the rank is stuck is meant, or else its last.
  private Page spelledOut(IntList calls, int line, int count) {
    int stuck = calls.indexOf(playback.stuckCall(playback.trace().calls().rank(calls.getInt(0))));
    int meant = line > 0 ? line : stuck >= 0 ? stuck + 1 : calls.size();
    int first = Math.max(1, meant - count / 2);
    List<String> lines =
        calls.intStream().skip(first - 1L).limit(count).mapToObj(this::entry).toList();
    return new Page(new Excerpt(first, lines, first + count <= calls.size()), meant);
  }

  private String entry(int call) {
    Calls calls = playback.trace().calls();
    CallSite site = calls.site(call);
    String state = Words.label(calls.state(call));
    return state
        + " ".repeat(10 - state.length())
        + Labels.call(playback, call)
        + (site == null ? "" : ", at " + Labels.where(site));
  }
}
