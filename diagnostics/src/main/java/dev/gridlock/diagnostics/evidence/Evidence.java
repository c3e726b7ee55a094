package dev.gridlock.diagnostics.evidence;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import java.util.ArrayList;
import java.util.List;

/// What was found in one file, in all files, or in those of one attempt at a job.
public record Evidence(
    List<NcclProcess> processes,
    List<Fact> facts,
    List<WatchdogReport> watchdogs,
    List<RasReport> ras,
    List<Dump> dumps,
    List<CaptureFile> captureFiles,
    List<CaptureManifest> journals,
    List<String> foreign,
    List<String> gaps) {

  public Evidence() {
    this(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  /// Records, in a sentence, something that could not be used.
  public void skip(String gap) {
    gaps.add(gap);
  }

  public void addAll(Evidence other) {
    processes.addAll(other.processes);
    facts.addAll(other.facts);
    watchdogs.addAll(other.watchdogs);
    ras.addAll(other.ras);
    dumps.addAll(other.dumps);
    captureFiles.addAll(other.captureFiles);
    journals.addAll(other.journals);
    foreign.addAll(other.foreign);
    gaps.addAll(other.gaps);
  }

  /// How many things were recognised.
  public int size() {
    return processes.size()
        + facts.size()
        + watchdogs.size()
        + ras.size()
        + dumps.size()
        + captureFiles.size()
        + journals.size();
  }

  public List<Fact> facts(FactType sign) {
    return facts.stream().filter(fact -> fact.is(sign)).toList();
  }

  public boolean has(FactType sign) {
    return facts.stream().anyMatch(fact -> fact.is(sign));
  }
}
