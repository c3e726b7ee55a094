package dev.gridlock.app.workbench.panes;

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
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The files behind a real job's trace, as lines to read.
final class EvidenceFiles {
  /// Some lines, and the one among them that is meant, or 0.
  record Page(Excerpt excerpt, int line) {}

  private final Playback playback;
  private final Set<String> names = new TreeSet<>();

  EvidenceFiles(Playback playback) {
    this.playback = playback;
    Trace trace = playback.trace();
    if (trace.origin() instanceof Origin.Captured) {
      names.addAll(trace.calls().files().values());
      trace.observations().stream()
          .flatMap(seen -> Stream.ofNullable(seen.at()))
          .forEach(at -> names.add(at.file()));
      names.remove("");
    }
  }

  List<String> names() {
    return List.copyOf(names);
  }

  /// A finding cites the job's source, which is seldom on this machine, and after it the file that
  /// recorded the call. This leads from the one to the other.
  Location reachable(Location at) {
    if (names.contains(at.file()) || new File(at.file()).isFile()) {
      return at;
    }
    return playback.report().findings().stream()
        .flatMap(
            finding ->
                finding.evidence().stream().map(Citation::at).dropWhile(other -> !other.equals(at)))
        .filter(other -> names.contains(other.file()))
        .findFirst()
        .orElse(at);
  }

  /// What the report says about a place, or empty.
  String remark(Location at) {
    return playback.report().findings().stream()
        .flatMap(finding -> finding.evidence().stream())
        .filter(citation -> citation.at().equals(at))
        .map(Citation::text)
        .findFirst()
        .orElse("");
  }

  /// Up to `count` lines around one. This may take a while, so call it off the UI thread.
  Page around(Location at, int count) {
    int[] entries = entries(at.file());
    if (entries.length > 0) {
      return spelledOut(entries, at.line(), count);
    }
    File file = new File(at.file());
    if (file.exists() && !file.isFile()) {
      throw new InputException("this is not a plain file");
    }
    try (InputStream in = Diagnosis.open(at.file())) {
      return new Page(Excerpt.read(in, Math.max(1, at.line() - count / 2), count), at.line());
    } catch (NoSuchFileException | InvalidPathException e) {
      throw new InputException("this file is not on this machine", e);
    } catch (IOException e) {
      throw InputException.cannot("read", file.toPath(), e);
    }
  }

  /// The calls that came from the file if it is a dump or a capture file, which have no lines of
  /// their own.
  private int[] entries(String file) {
    Trace trace = playback.trace();
    for (Observation seen : trace.observations()) {
      if (seen.name().equals(FactType.PID.code())
          && seen.rank() >= 0
          && Location.of(file, 0).equals(seen.at())) {
        return IntStream.range(0, trace.callCount(seen.rank()))
            .map(position -> trace.call(seen.rank(), position))
            .toArray();
      }
    }
    Calls calls = trace.calls();
    int number = calls.files().values().indexOf(file);
    int[] entries =
        IntStream.range(0, number < 0 ? 0 : calls.size())
            .filter(call -> calls.fileNumber(call) == number)
            .toArray();
    return entries.length > 0 && requireNonNull(calls.record(entries[0])).line() == 0
        ? entries
        : new int[0];
  }

  /// Without a line, the entry in which the rank is stuck is meant, or else its last.
  private Page spelledOut(int[] entries, int line, int count) {
    int stuck =
        Arrays.binarySearch(entries, playback.stuckCall(playback.trace().calls().rank(entries[0])));
    int meant = line > 0 ? line : stuck >= 0 ? stuck + 1 : entries.length;
    int first = Math.max(1, meant - count / 2);
    List<String> lines =
        Arrays.stream(entries).skip(first - 1L).limit(count).mapToObj(this::entry).toList();
    return new Page(new Excerpt(first, lines, first + count <= entries.length), meant);
  }

  private String entry(int call) {
    Calls calls = playback.trace().calls();
    CallSite site = calls.site(call);
    return String.format(
        "%-9s %s%s",
        Words.label(calls.state(call)),
        Labels.call(playback, call),
        site == null ? "" : ", at " + Labels.where(site));
  }
}
