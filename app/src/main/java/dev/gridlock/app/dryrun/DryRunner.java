package dev.gridlock.app.dryrun;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.runtime.capture.Folders;
import dev.gridlock.runtime.dryrun.Hub;
import dev.gridlock.runtime.dryrun.Memory;
import dev.gridlock.runtime.dryrun.PretendedJob;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Runs one program on one layout until it ends or is known to hang, and makes its trace.
public final class DryRunner {
  private static final Duration LOOK = Duration.ofMillis(100);
  private static final int RANKS_PER_LOOK = 32;

  /// A message that is on its way looks like one that never comes, but not for this long.
  private static final Duration SETTLING = Duration.ofSeconds(1);

  private static final Duration SILENCE = Duration.ofSeconds(4);

  /// While no rank waits, a job that computes gets this many timeouts.
  private static final int BUSY_TIMEOUTS = 10;

  private final DryRun run;
  private final DryRunOptions options;
  private final Path folder;
  private final PretendedJob job;
  private final JobOutput output;
  private final List<String> gaps = new ArrayList<>();

  private DryRunner(
      DryRun run, DryRunOptions options, Path folder, PretendedJob job, Consumer<String> reader) {
    this.run = run;
    this.options = options;
    this.folder = folder;
    this.job = job;
    output = new JobOutput(folder.resolve(PretendedJob.OUTPUT), reader);
  }

  /// Interrupting the thread ends the job and cancels.
  ///
  /// @param keep an empty folder in which the evidence stays, or null
  /// @param reader is given what the job prints
  /// @throws InputException if it cannot be started, or does not have the layout's size
  public static DryRunResult run(
      DryRun run, DryRunOptions options, @Nullable Path keep, Consumer<String> reader) {
    Path folder = keep != null ? keep : Folders.temporary();
    try (PretendedJob job =
        new PretendedJob(
            run,
            folder,
            options.isolated(),
            options.stepsFor(run.layout().ranks()),
            options.settings())) {
      return new DryRunner(run, options, folder, job, reader).follow();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      if (keep == null) {
        Folders.delete(folder);
      }
    }
  }

  private DryRunResult follow() throws InterruptedException {
    long progress = 0;
    Duration quiet = Duration.ZERO;
    Duration nextCheck = SETTLING;
    Duration patience = options.timeout();
    Duration busy = Duration.ZERO;
    // Each look reads a file of every rank.
    Duration pause = LOOK.multipliedBy(Math.ceilDiv(run.layout().ranks(), RANKS_PER_LOOK));
    while (true) {
      OptionalInt status = job.await(pause);
      output.passOn(status.isPresent());
      Hub hub = job.hub();
      if (hub != null && hub.isAtRest()) {
        return atRest(hub);
      }
      if (status.isPresent()) {
        return ended(status.getAsInt());
      }
      Memory.checkReserve();
      CaptureFolder.Pulse pulse = CaptureFolder.pulse(folder);
      checkSize(pulse.headers());
      if (pulse.progress() != progress) {
        progress = pulse.progress();
        quiet = Duration.ZERO;
        nextCheck = SETTLING;
        patience = options.timeout();
        continue;
      }
      quiet = quiet.plus(pause);
      if (hub != null && quiet.compareTo(SETTLING) >= 0) {
        hub.makeGroups();
      } else if (quiet.compareTo(nextCheck) >= 0 && allWait(pulse.headers())) {
        nextCheck = quiet.multipliedBy(2);
        Trace trace = read(null, true);
        if (MpiEnds.isDeadlocked(trace) && CaptureFolder.pulse(folder).progress() == progress) {
          return stop(trace);
        }
      }
      if (quiet.compareTo(patience) >= 0) {
        Duration before = busy;
        busy = job.busy();
        boolean computes =
            busy.minus(before).compareTo(options.timeout().dividedBy(BUSY_TIMEOUTS)) > 0;
        boolean starting = pulse.headers().stream().allMatch(header -> header.calls() <= 1);
        if (!computes
            || (pulse.waiting() && !starting)
            || quiet.compareTo(options.timeout().multipliedBy(BUSY_TIMEOUTS)) >= 0) {
          return timedOut(pulse, quiet);
        }
        patience = patience.plus(options.timeout());
      }
    }
  }

  private boolean allWait(List<CaptureHeader> headers) {
    return headers.size() >= run.layout().ranks()
        && headers.stream()
            .allMatch(
                header ->
                    header.has(CaptureHeader.Trait.EXITED)
                        || (header.inside() > 0 && header.quiet() > header.timeout()));
  }

  private void checkSize(List<CaptureHeader> headers) {
    for (CaptureHeader header : headers) {
      if (header.has(CaptureHeader.Trait.USES_MPI) && header.size() != run.layout().ranks()) {
        throw new InputException(
            "the command starts "
                + Words.count(header.size(), "rank")
                + ", but the layout has "
                + Words.number(run.layout().ranks())
                + "; write it as `mpirun -np {ranks} PROGRAM`");
      }
    }
  }

  private DryRunResult timedOut(CaptureFolder.Pulse pulse, Duration quiet) {
    String gap =
        "It was stopped after "
            + Words.duration((double) quiet.toMillis() / 1000)
            + " without a call. If it was only slow, raise --timeout.";
    Hub hub = job.hub();
    if (hub != null) {
      new TorchEnds(hub.remarks(), run.layout().ranks()).madeUpGap().ifPresent(gaps::add);
    }
    if (!pulse.waiting()) {
      return undecided(gap, null);
    }
    gaps.add(gap);
    return stop(read(null, true));
  }

  private DryRunResult ended(int status) {
    List<CaptureHeader> headers = CaptureFolder.pulse(folder).headers();
    checkSize(headers);
    String said = output.lastWords();
    String reason = said.isEmpty() ? "exit status " + status : said;
    if (headers.isEmpty()) {
      return undecided(
          "The command ended before any call of MPI, NCCL or torch.distributed was seen"
              + (status == 0 ? "." : ": " + reason),
          null);
    }
    if (status != 0 && output.ending().contains("invalid device ordinal")) {
      gaps.add(
          "If CUDA's runtime is linked statically, as nvcc does by default, the program saw this machine's GPUs and not its node's. Link it with `-cudart shared`.");
    }
    Trace trace = read(status, false);
    return MpiEnds.isRejection(trace, headers, status) ? rejected(reason) : stop(trace);
  }

  private DryRunResult atRest(Hub hub) throws InterruptedException {
    int size = run.layout().ranks();
    TorchEnds ends = new TorchEnds(hub.remarks(), size);
    ends.madeUpGap().ifPresent(gaps::add);
    if (ends.excuse().isPresent()) {
      return undecided(ends.excuse().orElseThrow(), null);
    }
    if (ends.rejection().isPresent()) {
      return rejected(ends.rejection().orElseThrow());
    }
    RankList ended = hub.ranksThatAre(Hub.State.ENDED);
    RankList paused = hub.ranksThatAre(Hub.State.PAUSED);
    boolean crashed = ends.hasCrash(ended);
    if (!crashed && !ends.hasErrors() && ended.size() + paused.size() == size) {
      if (!paused.isEmpty()) {
        gaps.add(
            "It was stopped after "
                + Words.count(options.stepsFor(size), "step")
                + ", so what comes later was not tried. For more, raise --steps.");
      }
      Trace trace = read(0, false);
      paused.stream().forEach(rank -> trace.roster().setState(rank, RankState.RUNNING));
      return trace.calls().size() == 0
          ? undecided("The script made no call of torch.distributed.", null)
          : stop(trace);
    }
    // The capture files tell a standstill, and a death without a word, by their heartbeats.
    Thread.sleep(crashed ? SILENCE : PretendedJob.QUIET.multipliedBy(2));
    return stop(crashed || ends.hasErrors() ? read(1, false) : read(null, true));
  }

  private DryRunResult rejected(String reason) {
    return undecided("The program itself rejects this layout: " + reason, reason);
  }

  /// The calls so far would only be taken for those of a job whose ranks have died.
  private DryRunResult undecided(String gap, @Nullable String rejection) {
    gaps.addFirst(gap);
    job.stop();
    output.passOn(true);
    return new DryRunResult(
        new Trace(
            origin(),
            Ending.UNKNOWN,
            Roster.of(run.layout()),
            List.of(),
            new Calls(),
            new Decisions(List.of()),
            List.of(),
            gaps),
        rejection,
        job.changes());
  }

  private Trace read(@Nullable Integer status, boolean stalled) {
    CaptureManifest.of(status, stalled, false, gaps, CaptureFolder.sourceLines(folder, List.of()))
        .write(folder);
    return Diagnosis.watch(folder);
  }

  private Origin origin() {
    return new Origin.Captured(List.of(folder.toString()), run);
  }

  /// Ends the job, and puts the trace's ranks on the layout's grid.
  private DryRunResult stop(Trace trace) {
    job.stop();
    output.passOn(true);
    Roster roster = Roster.of(run.layout());
    if (trace.roster().size() != roster.size()) {
      return undecided(
          "Calls were seen of "
              + Words.count(trace.roster().size(), "rank")
              + ", but the layout has "
              + roster.size()
              + ".",
          null);
    }
    for (int rank = 0; rank < roster.size(); rank++) {
      roster.setState(rank, trace.roster().state(rank));
    }
    return new DryRunResult(
        new Trace(
            origin(),
            trace.ending(),
            roster,
            trace.communicators(),
            trace.calls(),
            trace.decisions(),
            trace.observations(),
            trace.gaps()),
        null,
        job.changes());
  }
}
