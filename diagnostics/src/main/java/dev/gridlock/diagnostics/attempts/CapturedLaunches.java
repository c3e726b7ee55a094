package dev.gridlock.diagnostics.attempts;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.identity.CapturedRanks;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/// Sorts capture files into the launches that wrote them.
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
                  ? header.started() - lastAlive > CaptureHeader.SILENCE_ACROSS_HOSTS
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
      all.manifests()
          .forEach(
              manifest ->
                  attempt
                      .manifests()
                      .add(
                          attempt.captureFiles().equals(last.captureFiles())
                              ? manifest
                              : manifest.withoutEnd()));
      CapturedRanks.numbered(attempt.captureFiles())
          .forEach(
              (rank, captureFile) ->
                  attempt
                      .facts()
                      .add(
                          Fact.of(
                              FactType.PID,
                              Integer.toString(captureFile.header().pid()),
                              CapturedRanks.emitter(captureFile, rank),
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
    // Attach records no calls.
    if (manifest.stalled() || (manifest.gaps().isEmpty() && !into.has(FactType.SEEN_LIVE))) {
      into.skip(
          "No call of MPI, NCCL or torch.distributed was recorded. The job made none, or has the library linked statically or opens it by name.");
    }
  }
}
