package dev.gridlock.runtime.attach;

import dev.gridlock.runtime.capture.Proc;
import dev.gridlock.runtime.capture.Rank;
import dev.gridlock.runtime.capture.Ranks;
import dev.gridlock.simulator.InputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The part of a running job that is on this host.
///
/// @param launchers the other processes that may hold the job's output
public record LocalJob(List<Rank> ranks, List<ProcessHandle> launchers) {
  /// The job of a launcher, or of one of its ranks.
  ///
  /// @throws InputException if there is none, or several, or it is someone else's
  public static LocalJob around(long pid) {
    ProcessHandle given =
        ProcessHandle.of(pid)
            .orElseThrow(() -> new InputException("there is no process " + pid + " on this host"));
    if (Proc.link(pid + "/exe").isEmpty()) {
      throw new InputException(
          "process "
              + pid
              + (isOwn(given)
                  ? " has ended, or lets nobody look at it"
                  : " is not yours; run this as its user"));
    }
    List<ProcessHandle> processes = family(given);
    List<Rank> ranks = Ranks.among(processes);
    if (ranks.isEmpty()) {
      throw new InputException(noRanks(pid, processes));
    }
    requireOneJob(ranks);
    // A rank's siblings hang below some ancestor. Higher up, there may be another run of the job.
    Map<String, String> launch = Ranks.launchOf(ranks.getFirst().process());
    ProcessHandle first = ranks.getFirst().process();
    for (Optional<ProcessHandle> above = given.parent();
        above.isPresent() && isPartial(ranks);
        above = above.get().parent()) {
      List<ProcessHandle> wider =
          family(above.get()).stream()
              .filter(each -> each.info().user().equals(given.info().user()))
              .toList();
      List<Rank> more =
          Ranks.among(wider).stream()
              .filter(
                  rank ->
                      launch.isEmpty()
                          ? rank.process().parent().equals(first.parent())
                          : Ranks.launchOf(rank.process()).equals(launch))
              .toList();
      if (hasTwins(more)) {
        break;
      }
      if (more.size() > ranks.size() || first.parent().equals(above)) {
        ranks = more;
        processes = wider;
      }
      if (launch.isEmpty()) {
        break;
      }
    }
    Set<ProcessHandle> own = ranks.stream().map(Rank::process).collect(Collectors.toSet());
    return new LocalJob(
        ranks,
        processes.stream().filter(each -> each.descendants().anyMatch(own::contains)).toList());
  }

  /// The job whose processes have all these variables. It may have no rank here.
  ///
  /// @throws InputException if they are several jobs
  public static LocalJob marked(Map<String, String> variables) {
    List<Rank> ranks = Ranks.among(having(variables));
    requireOneJob(ranks);
    Set<ProcessHandle> own =
        ranks.stream().flatMap(rank -> family(rank.process()).stream()).collect(Collectors.toSet());
    // The batch script, which holds the output, belongs to no step. And mpirun lacks its ranks'
    // marks.
    Stream<ProcessHandle> others =
        Stream.concat(
            ranks.stream().flatMap(rank -> rank.process().parent().stream()),
            Stream.ofNullable(variables.get(SlurmJob.ID))
                .flatMap(id -> having(Map.of(SlurmJob.ID, id)).stream()));
    return new LocalJob(ranks, others.filter(each -> !own.contains(each)).distinct().toList());
  }

  private static List<ProcessHandle> having(Map<String, String> variables) {
    return ProcessHandle.allProcesses()
        .filter(each -> !each.equals(ProcessHandle.current()))
        .filter(each -> Proc.environment(each.pid()).entrySet().containsAll(variables.entrySet()))
        .toList();
  }

  private static boolean isOwn(ProcessHandle process) {
    return process.info().user().equals(ProcessHandle.current().info().user());
  }

  private static List<ProcessHandle> family(ProcessHandle root) {
    return Stream.concat(Stream.of(root), root.descendants()).toList();
  }

  private static boolean isPartial(List<Rank> ranks) {
    return ranks.size() < Math.max(2, ranks.getFirst().size());
  }

  private static boolean hasTwins(List<Rank> ranks) {
    return ranks.stream().map(Rank::number).distinct().count() < ranks.size();
  }

  private static void requireOneJob(List<Rank> ranks) {
    if (hasTwins(ranks)) {
      List<String> firsts =
          ranks.stream()
              .filter(rank -> rank.number() == ranks.getFirst().number())
              .map(LocalJob::option)
              .toList();
      throw new InputException(
          "these are several jobs; name one of them, as with " + String.join(" or ", firsts));
    }
  }

  private static String option(Rank rank) {
    Map<String, String> environment = Proc.environment(rank.pid());
    return environment.containsKey(SlurmJob.STEP)
        ? "--job " + environment.get(SlurmJob.ID) + "." + environment.get(SlurmJob.STEP)
        : "--pid " + rank.pid();
  }

  private static String noRanks(long pid, List<ProcessHandle> processes) {
    return processes.stream()
        .filter(each -> Proc.text(each.pid() + "/comm").equals("srun\n"))
        .findFirst()
        .map(
            srun ->
                "the ranks of srun are not its children; use --job "
                    + Proc.environment(srun.pid())
                        .getOrDefault(SlurmJob.ID, "with the number that `squeue --me` shows"))
        .orElse(
            "neither process "
                + pid
                + " nor any below it is a rank of a job; name the launcher, such as torchrun or mpirun, or one of its ranks");
  }

  /// The variables that mark this job's ranks on every host. Empty if there are none.
  public Map<String, String> marks() {
    return Ranks.launchOf(ranks.getFirst().process());
  }
}
