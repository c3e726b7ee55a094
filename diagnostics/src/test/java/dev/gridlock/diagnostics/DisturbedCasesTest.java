package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/// Properties that hold for every case. Each draws its disturbance from a seed.
class DisturbedCasesTest {
  private static final long SEED = Long.getLong("gridlock.seed", 1);

  /// What other programs print: harmless in a file of their own, and among the job's lines.
  private static final List<String> OTHER_LINES =
      List.of(
"""
WARNING:urllib3:upload failed, retrying
Traceback (most recent call last):
  File "/job/tracker.py", line 41, in upload
    session.post(url)
ConnectionResetError: [Errno 104] Connection reset by peer
INFO:tracker:uploaded 3 files
""",
"""
Traceback (most recent call last):
  File "/job/probe.py", line 9, in largest_batch
    model(batch)
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 9.00 GiB.
INFO:probe:batch 16 fits
""",
          "cp: posix_fallocate failed on /scratch/data.tar: No space left on device\n",
          "+ grep -c 'NCCL WARN Duplicate GPU detected' old.log\n",
          "ssh: connect to host archive port 22: Connection refused\n");

  /// These are harmless only in a file of their own.
  private static final Map<String, String> OTHER_FILES =
      Map.of(
          "tensorboard.err",
              "Traceback (most recent call last):\n  File \"/usr/bin/tensorboard\", line 8, in <module>\n    main()\nOSError: [Errno 98] Address already in use\n",
          "notebook.txt",
              "Traceback (most recent call last):\n  File \"plot.py\", line 2, in <module>\n    time.sleep(9)\nKeyboardInterrupt\n",
          "syslog.login-7",
              "Jun 11 04:00:01 login-7 kernel: Out of memory: Killed process 9999991 (code)\nJun 11 04:00:09 login-7 kernel: NVRM: Xid (PCI:0000:af:00): 48, pid=9999992, DBE\n",
          "retry.py",
              "if 'NCCL WARN Error while creating shared memory segment' in log:\n    print('srun: error: n1: task 3: Killed')\n",
          "notes.md",
              "On Monday we saw NCCL WARN Bootstrap : no socket interface found on the old cluster.\n");

  private static final Map<String, Optional<Report>> WHOLE = new ConcurrentHashMap<>();

  private static Optional<Report> whole(Case job) {
    return WHOLE.computeIfAbsent(job.name(), _ -> job.folder().reportIfAny());
  }

  private static Random random(Case job) {
    return new Random(SEED * 31 + job.name().hashCode());
  }

  private static <T> T any(Collection<T> items, Random random) {
    return List.copyOf(items).get(random.nextInt(items.size()));
  }

  private static String answer(Folder folder) {
    return folder.reportIfAny().map(Folder::answer).orElse("refused");
  }

  private static void assertUnchanged(Case job, Folder changed, Object change) {
    String before = whole(job).map(Folder::answer).orElse("refused");
    if (!before.equals("refused")) {
      assertThat(answer(changed)).as("%s with %s", job, change).isEqualTo(before);
    }
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void irrelevantFilesChangeNothing(Case job) {
    Folder folder = job.folder();
    OTHER_FILES.forEach(folder::with);
    IntStream.range(0, OTHER_LINES.size())
        .forEach(at -> folder.with("other-" + (char) ('a' + at) + ".out", OTHER_LINES.get(at)));
    assertUnchanged(job, folder, "other files");
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void irrelevantLinesChangeNothing(Case job) {
    Random random = random(job);
    Folder folder = job.folder();
    String lines = any(OTHER_LINES, random);
    job.files().keySet().stream()
        .filter(file -> file.matches(".*\\.(log|out)"))
        .limit(2)
        .forEach(file -> folder.with(file, lines + folder.text(file)));
    assertUnchanged(job, folder, lines);
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void aCopyOfAFileChangesNothing(Case job) {
    Random random = random(job);
    String file = any(job.files().keySet(), random);
    String copy =
        any(List.of("copy." + file, "backup/" + file, file + ".bak", file + " (1)"), random);
    assertUnchanged(job, job.folder().with(copy, job.files().get(file)), copy);
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void theOrderOfFilesChangesNothing(Case job) {
    List<String> files = new ArrayList<>(job.files().keySet());
    Collections.shuffle(files, random(job));
    Folder folder = new Folder();
    files.forEach(file -> folder.with(file, job.files().get(file)));
    assertUnchanged(job, folder, files);
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void renamingTheUsersFunctionsChangesNothing(Case job) {
    Set<String> names =
        whole(job).isEmpty()
            ? Set.of()
            : job.folder().trace().observations().stream()
                .map(Observation::stack)
                .filter(Objects::nonNull)
                .flatMap(stack -> stack.frames().stream())
                .filter(frame -> !frame.isInLibrary() && frame.location().line() > 0)
                .map(CallSite::function)
                .filter(
                    name ->
                        name.matches("[a-z]\\w{6,}")
                            && !name.matches("forward|backward|accelerate|lightning"))
                .collect(toSet());
    Folder folder = job.folder();
    for (String name : names) {
      // The same length, so that a pickle stays whole.
      String other =
          "f"
              + "x".repeat(name.length() - 3)
              + "%02d".formatted(Math.floorMod(name.hashCode(), 100));
      folder.files.replaceAll(
          (_, bytes) ->
              new String(bytes, ISO_8859_1)
                  .replaceAll("(?<![\\w/.])" + name + "(?![a-pr-zA-Z_])", other)
                  .getBytes(ISO_8859_1));
    }
    assertUnchanged(job, folder, names);
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void partOfTheEvidenceNeverSaysMoreThanAllOfIt(Case job) {
    Random random = random(job);
    assumeFalse(job.expected().path("whole_only").asBoolean(false), "its parts have other answers");
    Optional<Report> whole = whole(job);
    for (Map.Entry<String, Folder> part : parts(job, random).entrySet()) {
      Report report = part.getValue().reportIfAny().orElse(null);
      if (report == null) {
        continue;
      }
      String answer = job + ", " + part.getKey() + ": " + Folder.answer(report);
      List<String> verdicts = job.texts("verdict");
      if (report.verdict() == Verdict.HEALTHY) {
        assertThat(verdicts).as(answer).contains("healthy");
      }
      if (!report.findings().isEmpty()) {
        assertThat(verdicts).as(answer).containsAnyOf("hang", "failure");
      }
      RankList named =
          RankList.union(
              report.findings().stream()
                  .filter(finding -> finding.confidence() != Confidence.SUSPECTED)
                  .map(Finding::culprits)
                  .toList());
      if (!named.isEmpty() && job.expected().has("culprit_ranks")) {
        assertThat(named.without(RankList.union(job.culprits())).toArray()).as(answer).isEmpty();
        assertThat(named.without(whole.orElseThrow().culprits()).toArray())
            .as("all of " + answer)
            .isEmpty();
      }
    }
  }

  private static Map<String, Folder> parts(Case job, Random random) {
    Map<String, Folder> parts = new LinkedHashMap<>();
    String file = any(job.files().keySet(), random);
    byte[] bytes = job.files().get(file);
    int length = random.nextInt(bytes.length + 1);
    parts.put(file + " alone", job.folder().only(Pattern.quote(file)));
    parts.put(file + " cut at " + length, job.folder().with(file, Arrays.copyOf(bytes, length)));
    parts.put("without " + file, job.folder().only("(?!" + Pattern.quote(file) + "$).*"));
    String kind = Pattern.quote(file).replaceAll("\\d+", "\\\\E\\\\d+\\\\Q");
    parts.put("only files like " + file, job.folder().only(kind));
    parts.put("no files like " + file, job.folder().only("(?!" + kind + "$).*"));
    return parts;
  }
}
