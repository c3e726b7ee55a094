package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;

/// Every process made a communicator of one rank: the launcher's ranks never met.
final class IsolatedRanks implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> worlds = job.all(FactType.WORLD);
    boolean several =
        worlds.size() > 1
            && job.all(FactType.PID).stream()
                    .map(pid -> pid.host() + " " + pid.value())
                    .distinct()
                    .count()
                > 1;
    if (!several
        || job.has(FactType.DEATH)
        || !worlds.stream().allMatch(world -> world.value().equals("1"))) {
      return List.of();
    }
    return List.of(
        job.blame(
                Cause.ISOLATED_RANKS,
                Basis.REPORTED_FAULT,
                Set.of(Doubt.INFERRED_CAUSE),
                "Each of the "
                    + worlds.size()
                    + " processes runs as a job of one rank, so they never communicate.",
                List.of(),
                RuleContext.cite(worlds, _ -> "a communicator of one rank"),
                "Build the program with MPI (nccl-tests: `make MPI=1`), and start it with the launcher of that same MPI. Under srun, pass --mpi=pmix.")
            .since(job.onset(worlds)));
  }
}
