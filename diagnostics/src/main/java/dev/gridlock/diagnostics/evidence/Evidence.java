package dev.gridlock.diagnostics.evidence;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// What was found in one file, in all files, or in those of one attempt at a job.
///
/// @param output lines of the job's own, which say nothing by themselves
/// @param files each file that was read to its end
/// @param foreign the files in which nothing was recognised
public record Evidence(
    List<NcclProcess> processes,
    List<Fact> facts,
    List<WatchdogReport> watchdogs,
    List<RasReport> ras,
    List<Dump> dumps,
    List<CaptureFile> captureFiles,
    List<CaptureManifest> manifests,
    List<Fact> output,
    List<ReadFile> files,
    List<String> foreign,
    List<String> gaps) {
  /// A file with a checksum of its unpacked bytes.
  public record ReadFile(String name, long checksum) {}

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
    manifests.addAll(other.manifests);
    output.addAll(other.output);
    files.addAll(other.files);
    foreign.addAll(other.foreign);
    gaps.addAll(other.gaps);
  }

  /// Drops all that came from these files.
  public void removeFiles(Set<String> names) {
    processes.removeIf(process -> names.contains(process.first().file()));
    facts.removeIf(fact -> names.contains(fact.at().file()));
    watchdogs.removeIf(report -> names.contains(report.at().file()));
    ras.removeIf(report -> names.contains(report.at().file()));
    dumps.removeIf(dump -> names.contains(dump.file()));
    captureFiles.removeIf(file -> names.contains(file.file()));
    output.removeIf(line -> names.contains(line.at().file()));
  }

  /// How many things were recognised.
  public int size() {
    return processes.size()
        + facts.size()
        + watchdogs.size()
        + ras.size()
        + dumps.size()
        + captureFiles.size()
        + manifests.size();
  }

  /// The last manifest, or that of a job which nobody watched.
  public CaptureManifest manifest() {
    return manifests.isEmpty() ? CaptureManifest.NONE : manifests.getLast();
  }

  public List<Fact> facts(FactType type) {
    return facts.stream().filter(fact -> fact.is(type)).toList();
  }

  public boolean has(FactType type) {
    return facts.stream().anyMatch(fact -> fact.is(type));
  }
}
