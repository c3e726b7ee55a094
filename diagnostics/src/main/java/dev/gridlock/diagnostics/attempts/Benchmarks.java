package dev.gridlock.diagnostics.attempts;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// Takes finished benchmarks out of the evidence. People run one before their job or keep one
/// beside it, and its clean end says nothing about the job.
final class Benchmarks {
  /// A benchmark that reached its closing line has had none of these, so they are another job's.
  private static final Set<FactType> FATAL =
      EnumSet.of(
          FactType.FAULT,
          FactType.TIMEOUT,
          FactType.DEATH,
          FactType.GPU_ERROR,
          FactType.DUPLICATE_GPU,
          FactType.NVSHMEM_FAILED,
          FactType.TEAMS_EXHAUSTED,
          FactType.PEER_LOST,
          FactType.CRASHED_IN,
          FactType.MPI_FAILED,
          FactType.MPI_ABORTED);

  private static final Set<FactType> ENDINGS =
      EnumSet.of(FactType.CANCELLED, FactType.EXIT, FactType.EXCEPTION);

  private Benchmarks() {}

  /// Removes from `all` each file's part up to a benchmark's closing line, with all else that its
  /// processes wrote, and returns those parts.
  static List<Evidence> extract(Evidence all) {
    List<Evidence> benchmarks = new ArrayList<>();
    for (Fact closing : all.facts(FactType.FINISHED)) {
      Evidence benchmark = new Evidence();
      Predicate<Location> before =
          at -> at.file().equals(closing.at().file()) && at.line() <= closing.at().line();
      Set<Integer> pids =
          Stream.concat(
                  all.processes().stream()
                      .filter(process -> before.test(process.first()))
                      .map(NcclProcess::emitter),
                  all.facts().stream().filter(fact -> before.test(fact.at())).map(Fact::emitter))
              .map(Emitter::pid)
              .filter(pid -> pid >= 0)
              .collect(toSet());
      move(
          all.processes(),
          benchmark.processes(),
          process -> before.test(process.first()) || pids.contains(process.emitter().pid()));
      move(
          all.facts(),
          benchmark.facts(),
          fact -> before.test(fact.at()) || pids.contains(fact.emitter().pid()));
      move(all.watchdogs(), benchmark.watchdogs(), report -> before.test(report.at()));
      benchmarks.add(benchmark);
    }
    if (!benchmarks.isEmpty() && !isAnotherJob(all)) {
      Evidence last = benchmarks.getLast();
      move(all.processes(), last.processes(), _ -> true);
      move(all.facts(), last.facts(), _ -> true);
      move(all.ras(), last.ras(), _ -> true);
    }
    return benchmarks;
  }

  /// A signal counts. A bare exit status may be any step's.
  static boolean isFatal(Fact fact) {
    return Relevance.isAny(fact, FATAL) || (fact.is(FactType.EXIT) && fact.value().startsWith("-"));
  }

  private static boolean isAnotherJob(Evidence rest) {
    return !rest.dumps().isEmpty()
        || !rest.watchdogs().isEmpty()
        || !rest.processes().isEmpty()
        || rest.facts().stream()
            .anyMatch(
                fact ->
                    isFatal(fact)
                        || Relevance.isAny(fact, ENDINGS)
                        || (fact.is(FactType.STACK)
                            && fact.stack() != null
                            && StackPosition.of(fact.stack()).mayWait()));
  }

  private static <T> void move(List<T> from, List<T> to, Predicate<T> test) {
    from.removeIf(item -> test.test(item) && to.add(item));
  }
}
