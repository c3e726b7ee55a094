package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.capture.SourceLines;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.identity.CapturedRanks;
import dev.gridlock.diagnostics.lives.Life;
import dev.gridlock.diagnostics.lives.Motion;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The calls of a launch that `gridlock capture` recorded, and which ranks wait in them.
public final class CapturedJobCalls {
  private static final int MAX_NAMED = 4;

  private final TraceBuilder builder;
  private final Calls calls;
  private final SortedMap<Integer, CaptureFile> captureFiles;
  private final CaptureManifest manifest;
  private final SourceLines lines;

  private final Ending ending;
  private final Map<Integer, CapturedCalls> recorded = new HashMap<>();

  private final Set<String> unmodelled = new LinkedHashSet<>();

  /// The ranks that use an MPI or an NCCL whose calls are not on their capture files.
  private final BitSet hidden = new BitSet();

  private final BitSet stuckOnGpu = new BitSet();

  private CapturedJobCalls(TraceBuilder builder) {
    this.builder = builder;
    calls = builder.calls;
    captureFiles = CapturedRanks.numbered(builder.evidence.captureFiles());
    manifest = builder.evidence.manifest();
    lines = new SourceLines(builder.evidence.captureFiles(), manifest.lines());
    ending = builder.lives.ending(Motion.UNKNOWN);
  }

  /// Returns the ranks that wait.
  public static BitSet add(TraceBuilder builder) {
    return new CapturedJobCalls(builder).addAll();
  }

  private BitSet addAll() {
    addCalls();
    findHidden();
    recorded.keySet().forEach(this::borrowLine);
    if (ending == Ending.STOPPED) {
      builder.observe(FactType.STANDSTILL, Observation.NO_RANK, "", null);
    }
    observeIfAny(FactType.RECORDED, _ -> true);
    if (ending != Ending.PROGRESSED && manifest.exitStatus() != null) {
      builder.observe(FactType.EXIT, Observation.NO_RANK, manifest.exitStatus().toString(), null);
    }
    observeIfAny(FactType.PAST_LOST, CaptureFile::hasLostCalls);
    observeIfAny(FactType.ASKED_PLACE, CaptureFile::askedPlace);
    observeIfAny(
        FactType.CALLS_UNFOLLOWED,
        file -> !unmodelled.isEmpty() || captureFiles.size() < file.header().size());

    BitSet waiting = new BitSet();
    recorded.forEach((rank, own) -> waiting.set(rank, waits(rank, own)));
    if (ending == Ending.STOPPED && waiting.isEmpty()) {
      // Nobody waits for these ranks, so it is they who are stuck: on the GPU, or in MPI_Finalize.
      recorded.forEach(
          (rank, own) ->
              waiting.set(rank, own.pending().anyMatch(call -> calls.lane(call) == Calls.HOST)));
    }
    describeGaps();
    return waiting;
  }

  private void observeIfAny(FactType type, Predicate<CaptureFile> test) {
    if (captureFiles.values().stream().anyMatch(test)) {
      builder.observe(type, Observation.NO_RANK, "", null);
    }
  }

  private void addCalls() {
    CapturedCommunicators groups = new CapturedCommunicators(builder, captureFiles, lines);
    var launch =
        new CapturedCalls.Launch(
            builder,
            groups,
            new CapturedMessages(builder, groups, captureFiles),
            lines,
            captureFiles.values().stream()
                .mapToLong(captureFile -> captureFile.header().started())
                .min()
                .orElse(0),
            captureFiles.values().stream().noneMatch(CaptureFile::hasLostCalls),
            unmodelled);
    captureFiles.forEach(
        (rank, captureFile) -> {
          recorded.put(rank, new CapturedCalls(launch, rank, captureFile));
          builder.accounted.set(rank);
        });
    stuckOnGpu.or(CapturedStreams.settle(builder, recorded, ending == Ending.STOPPED));
    boolean threaded =
        captureFiles.values().stream()
            .anyMatch(captureFile -> captureFile.header().has(CaptureHeader.Trait.THREADED));
    boolean untallied = !captureFiles.values().stream().allMatch(CaptureFile::isTallied);
    if (threaded || untallied) {
      IntStream.range(0, builder.communicators.size()).forEach(builder::doubt);
      builder.gaps.add(
          threaded
              ? "Several threads of a process call MPI. Their calls count as one sequence, so no finding is proven."
              : "Older messages could not be counted, so sends and receives may be paired wrongly, and no finding is proven.");
    }
  }

  /// A call from Python comes out of a library, but the stack shows the line that it waits in.
  private void borrowLine(int rank) {
    Fact stack = builder.lives.of(rank).stack();
    CapturedCalls own = recorded.get(rank);
    CallSite frame = stack == null || stack.stack() == null ? null : stack.stack().own();
    if (own != null && frame != null && isPython(frame) && ending != Ending.PROGRESSED) {
      own.pending()
          .filter(
              call ->
                  calls.lane(call) == Calls.HOST
                      || (calls.lane(call) == Calls.REQUEST && calls.isAwaited(call)))
          .filter(call -> !isPython(calls.site(call)))
          .forEach(
              call ->
                  calls.setSite(call, calls.sites().intern(calledFrom(frame, calls.site(call)))));
    }
  }

  /// The line of Python, under the name of the compiled function that it has called.
  private static CallSite calledFrom(CallSite line, @Nullable CallSite inner) {
    return inner == null
        ? line
        : new CallSite(
            inner.frames().getLast().function(),
            line.location(),
            new CallSite(line.function(), line.location(), null));
  }

  private static boolean isPython(@Nullable CallSite site) {
    return site != null && site.location().file().endsWith(".py");
  }

  private void findHidden() {
    for (NcclProcess process : builder.evidence.processes()) {
      int rank = builder.identities.rank(process);
      CaptureFile captureFile = captureFiles.get(rank);
      if (process.largest() > 0
          && captureFile != null
          && captureFile
              .facts()
              .all(Definition.Caller.class)
              .noneMatch(caller -> caller.function().startsWith("nccl"))) {
        hidden.set(rank);
      }
    }
    if (!hidden.isEmpty()) {
      builder.gaps.add(
          "NCCL's calls were not recorded, because it is linked statically or opened by name. To see them, link against libnccl.so.");
    }
    captureFiles.forEach(
        (rank, captureFile) -> {
          if (captureFile.header().has(CaptureHeader.Trait.ISOLATED)) {
            builder.observe(FactType.WORLD, rank, "1", null);
          }
          if (captureFile.header().has(CaptureHeader.Trait.UNKNOWN_MPI)) {
            hidden.set(rank);
            unmodelled.add("a second MPI, or one whose ABI it does not know");
          }
          if (captureFile.header().has(CaptureHeader.Trait.UNSEEN_REPLAYS)) {
            hidden.set(rank);
            unmodelled.add(
                "CUDA graphs that a static CUDA runtime launches (link with `-cudart shared`)");
          }
        });
  }

  private boolean waits(int rank, CapturedCalls own) {
    Life life = builder.lives.of(rank);
    if (life.death() != null
        || life.hasFinished()
        || ending == Ending.PROGRESSED
        || stuckOnGpu.get(rank)) {
      return false;
    }
    if (own.waitsForAny()) {
      own.pending()
          .map(calls::communicator)
          .filter(number -> number != Communicator.NONE)
          .forEach(builder::doubt);
      if (ending != Ending.STOPPED) {
        return false;
      }
    }
    // With none of its NCCL calls open, a rank that waits for the GPU waits for its own kernel.
    if (own.pending()
        .anyMatch(
            call ->
                calls.lane(call) == Calls.REQUEST
                    ? calls.isAwaited(call)
                    : calls.operation(call) != Operation.SYNC)) {
      return true;
    }
    Fact stack = life.stack();
    StackPosition place =
        stack == null || stack.stack() == null ? null : StackPosition.of(stack.stack());
    if (hidden.get(rank)
        ? place == null || place.mayWait()
        : place != null && place.communicates()) {
      int wait =
          calls.add(
              rank,
              Communicator.NONE,
              calls.signatures().intern(Signature.of(Operation.WAIT)),
              Calls.HOST);
      if (place != null) {
        calls.setSite(wait, calls.sites().intern(place.site()));
      }
      return true;
    }
    if (stack == null) {
      // Its heartbeat shows it alive and outside every call, as a stack would.
      builder.observe(FactType.STACK, rank, "", null);
    }
    return false;
  }

  private void describeGaps() {
    if (!unmodelled.isEmpty()) {
      builder.gaps.add(
          "Gridlock does not follow who waits for whom in "
              + Words.some(List.copyOf(unmodelled), MAX_NAMED, "call")
              + ".");
    }
    BitSet unrecorded = new BitSet();
    unrecorded.set(0, builder.size());
    unrecorded.andNot(builder.accounted);
    if (!unrecorded.isEmpty()) {
      builder.gaps.add(
          Words.capitalised(RankList.sorted(unrecorded).named())
              + " left no capture file. On other hosts, the folder has to be shared and the variables of `gridlock capture --env` passed on.");
    }
    if (ending != Ending.PROGRESSED
        && calls.size() > 0
        && calls.sites().values().stream().allMatch(site -> site.location().line() == 0)
        && captureFiles.values().stream()
            .anyMatch(captureFile -> captureFile.header().has(CaptureHeader.Trait.USES_MPI))) {
      builder.gaps.add(
          "The calls have no source lines. For those, compile with -g and install binutils, or for Python install py-spy.");
    }
  }
}
