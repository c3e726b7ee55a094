package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.razorvine.pickle.Pickler;
import net.razorvine.pickle.Unpickler;
import org.junit.jupiter.api.Test;

class DumpsTest {
  private static final String TRAINING =
      """
      swapper = param("swapper", -1)
      everyone = nccl_init(world)
      tp = nccl_init(world.split(grid.row))
      dp = nccl_init(world.split(grid.column))
      for step in range(4):
          tp.all_gather(count=64)
          if step == 3 and rank == swapper:
              dp.reduce_scatter(count=16)
              everyone.broadcast(count=8, root=0)
          else:
              everyone.broadcast(count=8, root=0)
              dp.reduce_scatter(count=16)
          if grid.column == 0:
              tp.send(1, count=32)
          elif grid.column == 1:
              tp.recv(0, count=32)
          tp.reduce(count=4, root=0)
          everyone.all_reduce(count=1)
          sync()
      """;

  @Property(tries = 200, seed = "5")
  void simulatedHangsComeBackFromTheirDumps(
      @ForAll long seed, @ForAll boolean json, @ForAll boolean wrapped) {
    Random random = new Random(seed);
    Layout layout = Layout.of(Grid.of(2 + random.nextInt(4), 2 + random.nextInt(3)), 4);
    int bad = random.nextInt(layout.ranks());
    int kind = random.nextInt(Fault.Kind.values().length + 1);
    Operation operation =
        List.of(
                Operation.ALL_GATHER,
                Operation.BROADCAST,
                Operation.REDUCE_SCATTER,
                Operation.REDUCE)
            .get(random.nextInt(4));
    boolean swaps = kind == Fault.Kind.values().length;
    Setup setup =
        new Setup(
                Scenario.compile("training.grid", TRAINING),
                layout,
                Map.of("swapper", swaps ? "" + bad : "-1"))
            .withFaults(
                swaps
                    ? List.of()
                    : List.of(
                        new Fault(
                            List.of(Fault.Kind.values()).get(kind),
                            bad,
                            3 + random.nextInt(2),
                            operation,
                            0)));
    Trace simulated = Simulator.simulate(setup);
    assertThat(Analysis.of(simulated).report().culprits())
        .as("simulated %s on %s", setup.faults(), layout)
        .isEqualTo(RankList.of(bad));

    Report report = new Dumps(json, wrapped ? 14 : Integer.MAX_VALUE, false).of(simulated).report();
    assertThat(report.verdict()).isEqualTo(Verdict.HANG);
    assertThat(report.culprits())
        .as("%s on %s: %s", setup.faults(), layout, report.findings())
        .isEqualTo(RankList.of(bad));
  }

  @Test
  void dumpsOfOnlyActiveEntriesShowAStall() {
    Setup setup =
        new Setup(
            Scenario.compile("training.grid", TRAINING), Layout.of(Grid.of(3, 2), 2), Map.of());
    Trace stalled =
        Simulator.simulate(
            setup.withFaults(List.of(Fault.parse("stall:rank=4,op=all_gather,nth=3"))));
    assertThat(new Dumps(false, 99, true).of(stalled).answer()).isEqualTo("hang stalled-rank 4");
    assertThat(Dumps.WHOLE.of(Simulator.simulate(setup)).answer()).isEqualTo("healthy");
  }

  @Test
  void finishedBatchesInDumpsOfOnlyActiveEntriesAreNotPending() throws IOException {
    Folder folder = Folder.capture("pytorch-slow-checkpoint").only("nccl.*");
    for (Map.Entry<String, byte[]> file : folder.files.entrySet()) {
      Map<?, ?> dump = (Map<?, ?>) new Unpickler().loads(file.getValue());
      ((List<?>) dump.get("entries"))
          .removeIf(entry -> ((Map<?, ?>) entry).get("state").equals("completed"));
      file.setValue(new Pickler().dumps(dump));
    }
    assertThat(folder.answer()).isEqualTo("hang stalled-rank 1");
  }

  /// Four ranks' dumps of 30 all-reduces on the default group, each entry changed by `edit`.
  private static Folder allReduces(
      String prefix, BiConsumer<Integer, List<Map<String, Object>>> edit) {
    Folder folder = new Folder();
    for (int rank = 0; rank < 4; rank++) {
      List<Map<String, Object>> entries =
          new ArrayList<>(
              IntStream.range(0, 30)
                  .mapToObj(record -> Dumps.entry(record, "all_reduce", 8, true))
                  .toList());
      edit.accept(rank, entries);
      folder.with(
          prefix + rank,
          Dumps.WHOLE.encode(
              Map.of(
                  "pg_config", Map.of("0", Map.of("ranks", "[0, 1, 2, 3]")), "entries", entries)));
    }
    return folder;
  }

  private static void delay(List<Map<String, Object>> entries, long nanos) {
    entries.forEach(entry -> entry.compute("time_created_ns", (_, time) -> (long) time + nanos));
  }

  /// Calls 100 ms apart, to each of which the rank comes so much later.
  private static void pace(List<Map<String, Object>> entries, long late) {
    for (int entry = 0; entry < entries.size(); entry++) {
      delay(entries.subList(entry, entry + 1), 99_000_000L * entry + late);
    }
  }

  @Test
  void aRankThatIsAlwaysLastIsANote() {
    Report report =
        allReduces("rank", (rank, entries) -> pace(entries, rank == 2 ? 80_000_000 : 0)).report();
    assertThat(report.verdict()).isEqualTo(Verdict.HEALTHY);
    assertThat(report.notes())
        .singleElement()
        .asString()
        .contains("Rank 2's", "every step by ", "`gridlock profile`");
  }

  @Test
  void aGpuThatNeverFinishesWhatItsPeersFinishedIsStalled() {
    assertThat(
            allReduces(
                    "rank",
                    (rank, entries) -> entries.add(Dumps.entry(30, "all_reduce", 8, rank != 1)))
                .answer())
        .isEqualTo("hang stalled-rank 1");
  }

  @Test
  void aCallThatOneRankAloneAddsIsItsFault() {
    assertThat(
            allReduces(
                    "rank",
                    (rank, entries) ->
                        entries.addAll(
                            rank == 3 ? List.of(Dumps.entry(30, "barrier", 1, false)) : List.of()))
                .answer())
        .isEqualTo("hang missing-participant 3");
  }

  @Test
  void glooRetiresOperationsThatFailed() {
    Folder folder =
        allReduces(
            "rank",
            (rank, entries) -> {
              entries.forEach(
                  entry ->
                      entry.putAll(
                          Map.of("profiling_name", "gloo:all_reduce", "state", "scheduled")));
              entries.subList(rank == 2 ? 29 : 30, 30).clear();
            });
    assertThat(folder.answer()).isEqualTo("hang stalled-rank 2");
  }

  @Test
  void theEarlierOfTwoRunsIsDiagnosedWhateverItsFolderIsCalled() {
    Folder folder =
        allReduces(
            "b/rank",
            (rank, entries) ->
                entries.add(Dumps.entry(30, "all_reduce", rank == 1 ? 9 : 8, false)));
    folder.files.putAll(
        allReduces(
                "a/rank",
                (rank, entries) -> {
                  entries.add(Dumps.entry(30, "all_reduce", rank == 3 ? 9 : 8, false));
                  delay(entries, 3_600_000_000_000L);
                })
            .files);
    Report report = folder.report();
    assertThat(Folder.answer(report)).isEqualTo("hang collective-mismatch 1");
    assertThat(report.gaps()).singleElement().asString().contains("2 attempts");
  }

  @Property(tries = 100, seed = "6")
  void damagedBytesNeverCrashAReader(@ForAll long seed) {
    Random random = new Random(seed);
    Folder folder =
        Folder.capture("pytorch-slow-checkpoint").only(".*[01]|rank1.log|ras.*|py-spy.rank1.txt");
    for (byte[] content : folder.files.values()) {
      for (int damage = random.nextInt(4); damage > 0; damage--) {
        content[random.nextInt(content.length)] = (byte) random.nextInt(256);
      }
    }
    assertThat(folder.report().groups()).isNotEmpty();
  }
}
