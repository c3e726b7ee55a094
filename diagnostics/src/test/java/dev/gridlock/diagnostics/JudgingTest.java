package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.evidence.Timestamps;
import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The evidence as a whole: what is tied to the job, what came first, and what the user is told.
class JudgingTest {
  private static Case named(String name) {
    return Case.ALL.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  private static JobLog job() {
    return new JobLog(4, 2, 28, JobLog.Launcher.SRUN).start().steps(3);
  }

  @Test
  void twoIndependentFaultsAreTwoFindings() {
    JobLog job =
        job()
            .raise(0, "KeyError: 'label'")
            .print(3, "RuntimeError: CUDA error: uncorrectable ECC error encountered");
    assertThat(job.folder().report().findings())
        .extracting(finding -> finding.cause() + " " + finding.culprits())
        .containsExactlyInAnyOrder("dead-rank 0", "gpu-fault 3");
  }

  @Test
  void aFaultHidesTheDeathThatItCauses() {
    JobLog job = job().raise(3, "RuntimeError: CUDA error: uncorrectable ECC error encountered");
    assertThat(job.folder().report().findings())
        .extracting(Finding::cause)
        .containsExactly(Cause.GPU_FAULT);
  }

  @Test
  void aProcessOfUnknownRankIsNamedByItsGpu() {
    Report report =
        new Folder()
            .with(
                "job.log",
                "b7:311:311 [5] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found\n")
            .report();
    assertThat(report.culprits()).isEqualTo(RankList.EMPTY);
    assertThat(report.findings().getFirst().summary()).contains("the process on GPU 5 on b7");
  }

  @Test
  void aBrokenJobOutranksAHealthyOneWhateverTheNames() {
    Folder healthy = named("cudecomp/3x4-pre98").folder();
    Folder broken = named("modelled/collective-type-mismatch").folder();
    for (String name : List.of("a.log", "z.log")) {
      assertThat(
              new Folder()
                  .with("m.log", healthy.text("job.log"))
                  .with(name, broken.text("run.log"))
                  .answer())
          .isEqualTo("hang collective-mismatch 2");
    }
  }

  @Test
  void oneSetOfStacksShowsNoHangButTwoEqualSetsDo() {
    Folder stacks = named("training-gloo/loader-reads-pipe").only("stack.rank*");
    assertThat(stacks.answer()).isEqualTo("inconclusive");
    Map.copyOf(stacks.files)
        .forEach((name, bytes) -> stacks.with(name.replace("stack", "later.stack"), bytes));
    assertThat(stacks.answer()).isEqualTo("hang stalled-rank 0");
  }

  @Test
  void ranksAtOnePlainLineWaitForOneInItsDataLoader() {
    Folder folder = new Folder();
    for (int rank = 0; rank < 8; rank++) {
      String stack =
          "Thread 7 (idle): \"MainThread\"\n"
              + (rank % 4 == 2
                  ? "    __next__ (torch/utils/data/dataloader.py:7)\n    fit (run.py:9)\n"
                  : "    fit (run.py:14)\n");
      folder.with("take" + rank / 4 + ".rank" + rank % 4, stack);
    }
    assertThat(folder.answer()).isEqualTo("hang stalled-rank 2");
  }

  @Test
  void aCaughtExceptionBeforeACleanEndIsHarmless() {
    JobLog job =
        job()
            .print(1, "Traceback (most recent call last):")
            .print(1, "  File \"up.py\", line 3, in upload")
            .print(1, "OSError: busy");
    assertThat(job.each(job::destroy).folder().answer()).isEqualTo("healthy");
  }

  @Test
  void aRankThatHydraKilledIsNotBlamed() {
    String banner = "=   RANK %d PID 70%<d RUNNING AT n1\n=   KILLED BY SIGNAL: %d\n";
    assertThat(new Folder().with("job.log", banner.formatted(0, 9)).report().culprits())
        .isEqualTo(RankList.EMPTY);
    assertThat(
            new Folder().with("job.log", banner.formatted(0, 9) + banner.formatted(1, 11)).answer())
        .isEqualTo("failure dead-rank 1");
  }

  @Test
  void dumpsThatLaterOutputOutlivesShowNoHang() {
    Folder dumps = named("frameworks-gloo/harmless-traceback-then-stall").only("rank_*");
    assertThat(dumps.answer()).isEqualTo("hang stalled-rank 2");
    assertThat(dumps.with("job.log", "2027-01-04 14:27:40,100 [rank 0] INFO step 4\n").answer())
        .isEqualTo("hang stalled-rank 2");
    assertThat(dumps.with("job.log", "2027-01-04 14:29:00,100 [rank 0] INFO step 900\n").answer())
        .isEqualTo("inconclusive");
  }

  @Test
  void theDiffStartsAtTheFirstDifferenceAndNotWhereTheJobStuck() {
    Trace trace = named("frameworks-nccl/fsdp-rank0-save").folder().trace();
    CallDiff diff = Diagnosis.report(trace).findings().getFirst().diff();
    int first =
        diff.rows().stream()
            .skip(diff.firstDifference())
            .mapToInt(CallDiff.Row::call)
            .filter(call -> call != Calls.NONE)
            .findFirst()
            .orElseThrow();
    assertThat(diff.rank()).isZero();
    assertThat(trace.calls().site(first).function()).isEqualTo("save_checkpoint");
    assertThat(trace.calls().state(first)).isEqualTo(CallState.COMPLETED);
  }

  @Test
  void aLineThatOnlyTheCulpritPrintedIsQuoted() {
    assertThat(
            named("frameworks-gloo/nan-skip-log")
                .folder()
                .report()
                .findings()
                .getFirst()
                .evidence())
        .anyMatch(
            cited ->
                cited.text().startsWith("only rank 2 printed")
                    && cited.text().contains("skipping batch"));
  }

  @Test
  void adviceFitsTheEvidence() {
    String fix =
        named("training-gloo/mesh-subgroup")
            .folder()
            .only("job.out|stack.*")
            .report()
            .findings()
            .getFirst()
            .fix();
    assertThat(fix).doesNotContain("NCCL", "py-spy");
  }

  @Test
  void aSavedTraceGivesTheSameReport(@TempDir Path folder) {
    Trace trace = named("frameworks-nccl/ddp-nan-skip").folder().trace();
    TraceFile.save(trace, folder.resolve("job.trace"));
    assertThat(Diagnosis.report(TraceFile.load(folder.resolve("job.trace"))))
        .isEqualTo(Diagnosis.report(trace));
  }

  @Test
  void timeStampsOfDifferentLoggersAgree() {
    assertThat(
            Stream.of(
                    "[rank1]:[E312 09:14:05.268879698 a.cpp:6]",
                    "W0312 09:14:05.000000 66 api.py:1]",
                    "2026-03-12 09:14:05,000 INFO",
                    "[2026-03-12T09:14:05] x",
                    "Mar 12 09:14:05 n1 kernel:",
                    "INFO 03-12 09:14:05 worker.py")
                .map(Timestamps::in)
                .distinct())
        .singleElement()
        .isNotNull();
    assertThat(Timestamps.in("loss 13-45 99:14:05")).isNull();
  }

  private static final String BENCHMARK =
      """
      # nThread 1 nGpus 1 minBytes 8
      #  Rank  0 Group  0 Pid 501 on     check1 device  0 [0x18] NVIDIA A100
      #  Rank  1 Group  0 Pid 502 on     check1 device  1 [0x2a] NVIDIA A100
      # Out of bounds values : 0 OK
      """;

  @Test
  void aFinishedBenchmarkHidesNoFailureBesideOrAfterIt() {
    for (String failure :
        List.of(
            "[n1:71 :0:71] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)\n",
            "*** The MPI_Comm_size() function was called before MPI_INIT was invoked.\n")) {
      Folder beside = new Folder().with("check.txt", BENCHMARK).with("job.log", failure);
      assertThat(beside.report().verdict()).isEqualTo(Verdict.FAILURE);
      assertThat(new Folder().with("job.log", BENCHMARK + failure).report().verdict())
          .isEqualTo(Verdict.FAILURE);
    }
  }

  @Test
  void aVariableThatQuotesAMessageIsNoMessage() {
    Folder folder =
        new Folder()
            .with("check.txt", BENCHMARK)
            .with("env.txt", "LAST=Watchdog caught collective operation timeout\n");
    assertThat(folder.report().verdict()).isEqualTo(Verdict.HEALTHY);
  }

  @Test
  void aCancellationOnAnotherHostIsAnotherJobs() {
    String cancel =
        "slurmstepd: error: *** JOB 9 ON %s CANCELLED AT 2026-11-02T10:00:00 DUE TO TIME LIMIT ***\n";
    Folder job = new Folder().with("check.txt", BENCHMARK);
    assertThat(job.with("slurm-9.out", cancel.formatted("copier")).report().verdict())
        .isEqualTo(Verdict.HEALTHY);
    assertThat(job.with("slurm-9.out", cancel.formatted("check1")).report().verdict())
        .isNotEqualTo(Verdict.HEALTHY);
  }

  @Test
  void mangledStacksAndTracebacksNeverCrashAReader() {
    Random random = new Random(7);
    List<Case> jobs =
        Stream.of("send-without-receive", "lock-taken-twice", "healthy-restart")
            .map(name -> named("training-gloo/" + name))
            .toList();
    for (int round = 0; round < 150; round++) {
      Folder folder = jobs.get(round % jobs.size()).folder().only("job.out|stack.*");
      folder.files.replaceAll(
          (_, bytes) -> {
            byte[] changed = bytes.clone();
            random
                .ints(12, 0, bytes.length)
                .forEach(at -> changed[at] = bytes[random.nextInt(bytes.length)]);
            return changed;
          });
      assertThat(folder.reportIfAny().map(Report::verdict))
          .isNotEqualTo(Optional.of(Verdict.HEALTHY));
    }
  }
}
