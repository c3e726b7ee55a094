package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.input.Inputs;
import dev.gridlock.diagnostics.profiler.ProfilerFiles;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/// From the recordings of a job that runs to its profile.
public final class Profiling {
  private static final int HEAD = 4096;

  private Profiling() {}

  /// Reads profiler traces and Inspector's files or, without any, a capture or Flight Recorder
  /// dumps.
  ///
  /// @throws InputException if a path does not exist, or nothing in the input has times
  public static Profile read(List<Path> paths, Progress progress) {
    ProfilerFiles files = new ProfilerFiles();
    Readers others = new Readers();
    Evidence evidence =
        Inputs.read(
            paths,
            (name, content, into) -> {
              String head = head(content);
              if (ProfilerFiles.recognises(head)) {
                files.add(name, head, content, into::skip);
              } else {
                others.read(name, content, into);
              }
            },
            progress::update);
    if (!files.isEmpty()) {
      return files.join(
          new Origin.Captured(paths.stream().map(Path::toString).toList()),
          Diagnosis.gaps(evidence));
    }
    if (evidence.dumps().isEmpty() && evidence.captureFiles().isEmpty()) {
      throw new InputException(
          "found no PyTorch profiler trace, NCCL Inspector file, capture or Flight Recorder dump in "
              + (paths.size() > 1
                  ? "these paths"
                  : paths.getFirst().toString().equals("-") ? "standard input" : paths.getFirst())
              + ". "
              + (!evidence.gaps().isEmpty()
                  ? evidence.gaps().getFirst()
                  : evidence.size() > 0
                      ? "Logs and stacks have no times of calls; `gridlock diagnose` reads them."
                      : "Record a few steps on every rank with `torch.profiler`."));
    }
    return of(Diagnosis.join(evidence, paths, null));
  }

  /// Whether most of the files under these paths are a profiler's. It reads only their first bytes.
  public static boolean recognises(List<Path> paths) {
    AtomicInteger majority = new AtomicInteger();
    Inputs.read(
        paths,
        (_, content, _) -> majority.addAndGet(ProfilerFiles.recognises(head(content)) ? 1 : -1),
        Progress.NONE::update);
    return majority.get() > 0;
  }

  private static String head(BufferedInputStream content) throws IOException {
    content.mark(HEAD);
    String head = new String(content.readNBytes(HEAD), ISO_8859_1);
    content.reset();
    return head;
  }

  /// Of any trace whose calls have times, such as a saved one.
  public static Profile of(Trace trace) {
    if (trace.origin() instanceof Origin.Scripted origin
        && origin.engine().equals(Origin.Scripted.SIMULATOR)) {
      throw new InputException(
          "a simulation has no measured times; `gridlock sweep` estimates them");
    }
    return Profile.ofCalls(trace, Matching.of(trace));
  }
}
