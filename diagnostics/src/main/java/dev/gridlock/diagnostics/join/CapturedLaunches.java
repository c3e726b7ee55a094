package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/// Sorts capture files into the launches that wrote them, and gives each capture file its rank.
final class CapturedLaunches {
  private CapturedLaunches() {}

  /// An attempt for each launch, the earliest first. What no process id ties down goes to the last.
  static List<Evidence> split(Evidence all) {
    List<Evidence> attempts = new ArrayList<>();
    Map<Integer, Evidence> byPid = new HashMap<>();
    Set<Integer> ranks = new HashSet<>();
    CaptureHeader previous = null;
    long lastAlive = 0;
    for (CaptureFile captureFile :
        all.captureFiles().stream()
            .sorted(Comparator.comparingLong(captureFile -> captureFile.header().started()))
            .toList()) {
      CaptureHeader header = captureFile.header();
      boolean isNew =
          previous == null
              || (header.rank() < 0
                  ? header.started() - lastAlive > TapeStates.SILENCE_ACROSS_HOSTS
                  : ranks.contains(header.rank())
                      || (previous.rank() >= 0 && header.size() != previous.size()));
      if (isNew) {
        attempts.add(new Evidence());
        ranks.clear();
      }
      ranks.add(header.rank());
      attempts.getLast().captureFiles().add(captureFile);
      byPid.put(header.pid(), attempts.getLast());
      lastAlive = Math.max(lastAlive, header.alive());
      previous = header;
    }
    Evidence last = attempts.getLast();
    all.processes()
        .forEach(
            process -> byPid.getOrDefault(process.emitter().pid(), last).processes().add(process));
    all.facts().forEach(fact -> byPid.getOrDefault(fact.emitter().pid(), last).facts().add(fact));
    last.watchdogs().addAll(all.watchdogs());
    last.ras().addAll(all.ras());
    DumpSeries.split(all.dumps(), all::skip).stream()
        .reduce((_, later) -> later)
        .ifPresent(last.dumps()::addAll);
    for (Evidence attempt : attempts) {
      numbered(attempt.captureFiles())
          .forEach(
              (rank, captureFile) ->
                  captureFile
                      .header()
                      .gpuFailure()
                      .map(
                          reason ->
                              Fact.of(
                                  FactType.DEATH,
                                  reason,
                                  emitter(captureFile, rank),
                                  Location.of(captureFile.file(), 0)))
                      .ifPresent(attempt.facts()::add));
      all.journals()
          .forEach(
              manifest ->
                  attempt
                      .journals()
                      .add(
                          attempt.captureFiles().equals(last.captureFiles())
                              ? manifest
                              : manifest.withoutEnd()));
      numbered(attempt.captureFiles())
          .forEach(
              (rank, captureFile) ->
                  attempt
                      .facts()
                      .add(
                          Fact.of(
                              FactType.PID,
                              Integer.toString(captureFile.header().pid()),
                              emitter(captureFile, rank),
                              Location.of(captureFile.file(), 0))));
    }
    return attempts;
  }

  /// Without capture files, the other evidence is joined as ever, and the manifest says how the job
  /// ended.
  static void tellEnd(CaptureManifest manifest, Evidence into) {
    Location at = Location.of(CaptureManifest.FILE, 0);
    if (Objects.equals(manifest.exitStatus(), 0)) {
      into.facts().add(Fact.of(FactType.FINISHED, "", Emitter.NOBODY, at));
    } else if (manifest.stalled() || manifest.interrupted()) {
      into.facts().add(Fact.of(FactType.CANCELLED, "", Emitter.NOBODY, at));
    }
    if (manifest.gaps().isEmpty() || manifest.stalled()) {
      into.skip(
          "No call of MPI, NCCL or torch.distributed was recorded. The job made none, or has the library linked statically or opens it by name.");
    }
  }

  static Emitter emitter(CaptureFile captureFile, int rank) {
    return Emitter.NOBODY
        .withHost(captureFile.header().host())
        .withPid(captureFile.header().pid())
        .withRank(rank)
        .withChannel(captureFile.file());
  }

  /// A process that was told no rank has the one in its largest NCCL communicator, or a free one.
  static SortedMap<Integer, CaptureFile> numbered(List<CaptureFile> launch) {
    SortedMap<Integer, CaptureFile> byRank = new TreeMap<>();
    List<CaptureFile> rest = new ArrayList<>();
    for (CaptureFile captureFile : launch) {
      int rank =
          captureFile.header().rank() >= 0
              ? captureFile.header().rank()
              : largestSeat(captureFile)
                  .filter(seat -> seat.size() >= launch.size() && seat.key() < seat.size())
                  .map(Definition.Seat::key)
                  .orElse(-1);
      if (rank < 0 || byRank.putIfAbsent(rank, captureFile) != null) {
        rest.add(captureFile);
      }
    }
    Iterator<Integer> free =
        IntStream.iterate(0, rank -> rank + 1).filter(rank -> !byRank.containsKey(rank)).iterator();
    rest.forEach(captureFile -> byRank.put(free.next(), captureFile));
    return byRank;
  }

  /// How many ranks the job has, as far as this capture file knows.
  static int size(CaptureFile captureFile) {
    return captureFile.header().size() > 0
        ? captureFile.header().size()
        : largestSeat(captureFile).map(Definition.Seat::size).orElse(0);
  }

  private static Optional<Definition.Seat> largestSeat(CaptureFile captureFile) {
    return captureFile
        .facts()
        .all(Definition.Seat.class)
        .filter(seat -> seat.size() <= Grid.MAX_RANKS)
        .max(Comparator.comparingInt(Definition.Seat::size));
  }
}
