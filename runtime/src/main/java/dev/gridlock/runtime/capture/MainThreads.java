package dev.gridlock.runtime.capture;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Tells from the kernel's counters which processes' main threads do something, without touching
/// them. Helper threads are left out: a heartbeat or a logger goes on in a job that hangs.
public final class MainThreads {
  private static final Pattern BYTES = Pattern.compile("(?m)^[rw]char:\\s+(\\d+)");
  private static final Pattern SLEEPS = Pattern.compile("(?m)^voluntary_ctxt_switches:\\s+(\\d+)");
  private static final Pattern RANK =
      Pattern.compile("\0(?:RANK|OMPI_COMM_WORLD_RANK|PMI_RANK|PMIX_RANK)=\\d+(?=\0)");
  private static final Set<String> REMOTE_LAUNCHERS = Set.of("srun\n", "ssh\n");

  /// What one process did between two looks.
  ///
  /// @param rank whether a launcher started it as a rank. Its own children are none.
  /// @param remote whether it passes on the output of other hosts, in any of its threads
  /// @param working whether its main thread read or wrote, or waits for a child that did
  /// @param awake whether its main thread woke from a sleep, as it does when a blocking call ends
  public record Activity(long pid, boolean rank, boolean remote, boolean working, boolean awake) {}

  private record Counters(long bytes, long sleeps) {}

  private Map<Long, Counters> last = Map.of();

  /// What each process has done since the last look.
  ///
  /// @param recorded the processes that are known to be ranks, unlike the scripts that wrap them
  public List<Activity> look(List<ProcessHandle> processes, Set<Long> recorded) {
    Map<Long, Counters> now = new HashMap<>();
    Set<Long> working = new HashSet<>();
    Set<Long> wrappers = new HashSet<>();
    for (ProcessHandle process : processes) {
      long pid = process.pid();
      String thread = pid + "/task/" + pid;
      Counters counters =
          new Counters(
              sum(BYTES, (isRemote(pid) ? pid : thread) + "/io"), sum(SLEEPS, thread + "/status"));
      now.put(pid, counters);
      if (counters.bytes() > last.getOrDefault(pid, counters).bytes()) {
        working.add(pid);
        creditParents(process, working);
      }
      if (recorded.contains(pid)) {
        Stream.iterate(process.parent(), Optional::isPresent, each -> each.orElseThrow().parent())
            .forEach(each -> wrappers.add(each.orElseThrow().pid()));
      }
    }
    List<Activity> activities = new ArrayList<>();
    for (ProcessHandle process : processes) {
      long pid = process.pid();
      Counters counters = requireNonNull(now.get(pid));
      activities.add(
          new Activity(
              pid,
              recorded.contains(pid) || (!wrappers.contains(pid) && isRank(process)),
              isRemote(pid),
              working.contains(pid),
              counters.sleeps() > last.getOrDefault(pid, counters).sleeps()));
    }
    last = now;
    return activities;
  }

  private static boolean isRemote(long pid) {
    return REMOTE_LAUNCHERS.contains(Proc.text(pid + "/comm"));
  }

  private static boolean isRank(ProcessHandle process) {
    List<String> own = rankVariables(process);
    return !own.isEmpty()
        && !process.parent().map(MainThreads::rankVariables).equals(Optional.of(own));
  }

  private static List<String> rankVariables(ProcessHandle process) {
    return RANK.matcher("\0" + Proc.text(process.pid() + "/environ"))
        .results()
        .map(MatchResult::group)
        .sorted()
        .toList();
  }

  /// A rank may leave its checkpoint to `cp` or `tar`.
  private static void creditParents(ProcessHandle process, Set<Long> working) {
    process
        .parent()
        .filter(parent -> Proc.text(parent.pid() + "/wchan").equals("do_wait"))
        .filter(parent -> working.add(parent.pid()))
        .ifPresent(parent -> creditParents(parent, working));
  }

  private static long sum(Pattern field, String file) {
    Matcher found = field.matcher(Proc.text(file));
    return found.results().mapToLong(match -> Long.parseLong(match.group(1))).sum();
  }
}
