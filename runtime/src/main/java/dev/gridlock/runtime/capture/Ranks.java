package dev.gridlock.runtime.capture;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Tells the ranks among a job's processes from launchers, wrapper scripts and the ranks' own
/// children, which all may carry a rank's variables.
public final class Ranks {
  /// The variables that one kind of launcher gives a rank.
  private record Numbering(String rank, String size) {}

  /// Where launchers are nested, the inner one usually comes first here.
  private static final List<Numbering> NUMBERINGS =
      List.of(
          new Numbering("RANK", "WORLD_SIZE"),
          new Numbering("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
          new Numbering("PMI_RANK", "PMI_SIZE"),
          new Numbering("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
          new Numbering("PMIX_RANK", "WORLD_SIZE"),
          new Numbering("PALS_RANKID", "WORLD_SIZE"));

  /// These are equal on all ranks of one launch, on every host.
  private static final List<String> LAUNCH =
      List.of(
          "SLURM_JOB_ID",
          "TORCHELASTIC_RUN_ID",
          "MASTER_PORT",
          "WORLD_SIZE",
          "PMIX_NAMESPACE",
          "OMPI_COMM_WORLD_SIZE",
          "PMI_SIZE");

  private static final Pattern TORCH_THREAD = Pattern.compile("gloo_tcp_loop|pt_gloo_|pt_nccl_");
  private static final Pattern MPI =
      Pattern.compile("/libmpi(?:ch|_cray|_gnu\\w*|_intel|_abi)?\\.so");
  private static final Set<String> SHELLS =
      Set.of("sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish");

  /// @param numbering the variables that its nearest launcher set, or null
  /// @param starts whether it has other rank variables than its parent
  /// @param communicates whether it has started PyTorch's process groups, or loaded MPI
  private record Member(
      ProcessHandle process,
      @Nullable Member parent,
      Map<String, String> environment,
      @Nullable Numbering numbering,
      boolean starts,
      boolean communicates,
      List<Member> children) {
    Stream<Member> descendants() {
      return children.stream()
          .flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
    }

    int number(String variable, int otherwise) {
      return Ranks.number(environment, variable, otherwise);
    }

    int rank() {
      return numbering == null ? Rank.UNKNOWN : number(numbering.rank(), Rank.UNKNOWN);
    }

    int size() {
      return numbering == null ? 0 : number(numbering.size(), 0);
    }

    boolean isSpawned() {
      return Proc.text(process.pid() + "/cmdline").contains("multiprocessing.spawn import");
    }
  }

  private Ranks() {}

  /// In the order in which they started. Two with one number belong to different jobs.
  public static List<Rank> among(List<ProcessHandle> processes) {
    Set<ProcessHandle> all = Set.copyOf(processes);
    Map<Optional<ProcessHandle>, List<ProcessHandle>> children =
        all.stream().collect(Collectors.groupingBy(each -> each.parent().filter(all::contains)));
    List<Member> found = new ArrayList<>();
    children
        .getOrDefault(Optional.empty(), List.of())
        .forEach(root -> find(member(root, null, children), found));
    // Beside ranks that have joined, a stranger is a shell or a tool in the same allocation.
    Set<Object> launches =
        found.stream().filter(Member::communicates).map(Ranks::kind).collect(Collectors.toSet());
    found.removeIf(each -> !launches.isEmpty() && !launches.contains(kind(each)));
    found.sort(
        Comparator.comparingDouble((Member each) -> Proc.started(each.process().pid()))
            .thenComparingLong(each -> each.process().pid()));
    return numbered(found);
  }

  /// The variables by which the other ranks of this process's launch can be recognised.
  public static Map<String, String> launchOf(ProcessHandle process) {
    Map<String, String> launch = new HashMap<>(Proc.environment(process.pid()));
    launch.keySet().retainAll(LAUNCH);
    return launch;
  }

  private static Object kind(Member member) {
    return List.of(launchOf(member.process()), member.size());
  }

  private static Member member(
      ProcessHandle process,
      @Nullable Member parent,
      Map<Optional<ProcessHandle>, List<ProcessHandle>> children) {
    Map<String, String> own = Proc.environment(process.pid());
    Map<String, String> inherited = parent == null ? Map.of() : parent.environment();
    List<Numbering> present = NUMBERINGS.stream().filter(each -> isGiven(each, own)).toList();
    Optional<Numbering> changed =
        present.stream()
            .filter(
                each ->
                    !isGiven(each, inherited)
                        || differs(each.rank(), own, inherited)
                        || differs(each.size(), own, inherited))
            .findFirst();
    Member member =
        new Member(
            process,
            parent,
            own,
            changed.orElse(parent == null || present.isEmpty() ? null : parent.numbering()),
            changed.isPresent()
                || (own.containsKey("LOCAL_RANK") && differs("LOCAL_RANK", own, inherited)),
            communicates(process.pid()),
            new ArrayList<>());
    children
        .getOrDefault(Optional.of(process), List.of())
        .forEach(child -> member.children().add(member(child, member, children)));
    return member;
  }

  /// A batch script has SLURM_PROCID too, but no step.
  private static boolean isGiven(Numbering numbering, Map<String, String> environment) {
    return number(environment, numbering.rank(), -1) >= 0
        && (!numbering.rank().equals("SLURM_PROCID")
            || number(environment, "SLURM_STEP_ID", -1) >= 0);
  }

  private static boolean differs(
      String variable, Map<String, String> one, Map<String, String> other) {
    return !Objects.equals(one.get(variable), other.get(variable));
  }

  private static int number(Map<String, String> environment, String variable, int otherwise) {
    String value = environment.getOrDefault(variable, "");
    return value.matches("\\d{1,7}") ? Integer.parseInt(value) : otherwise;
  }

  /// A forked child has its parent's libraries but not its threads, and PyTorch may bring MPI
  /// along.
  private static boolean communicates(long pid) {
    String maps = Proc.text(pid + "/maps");
    return (MPI.matcher(maps).find() && !maps.contains("/libtorch")) || hasProcessGroup(pid);
  }

  private static boolean hasProcessGroup(long pid) {
    return Folders.list(Path.of("/proc/" + pid + "/task")).stream()
        .anyMatch(
            thread ->
                TORCH_THREAD
                    .matcher(Proc.text(pid + "/task/" + thread.getName() + "/comm"))
                    .find());
  }

  private static void find(Member member, List<Member> found) {
    if (member.communicates()) {
      // Lightning's rank 0 starts the others. An MPI program that starts ranks is only a launcher.
      boolean launches =
          !hasProcessGroup(member.process().pid()) && member.descendants().anyMatch(Member::starts);
      if (!launches) {
        found.add(member);
        member
            .descendants()
            .filter(each -> hasProcessGroup(each.process().pid()))
            .forEach(found::add);
        return;
      }
    } else if (member.starts()
        && member
            .descendants()
            .noneMatch(each -> each.starts() || each.communicates() || each.isSpawned())) {
      if (member.size() != 1) {
        program(member).ifPresent(found::add);
      }
      return;
    } else if (member.isSpawned() && member.descendants().noneMatch(Member::communicates)) {
      found.add(member);
      return;
    }
    member.children().forEach(child -> find(child, found));
  }

  /// Of a rank that has not joined yet: its Python, or else the first program below its scripts.
  private static Optional<Member> program(Member start) {
    List<Member> family =
        Stream.concat(Stream.of(start), start.descendants())
            .filter(each -> !each.process().equals(ProcessHandle.current()))
            .toList();
    return family.stream()
        .filter(each -> Proc.isPython(each.process().pid()))
        .findFirst()
        .or(
            () ->
                family.stream()
                    .filter(
                        each -> !SHELLS.contains(Proc.text(each.process().pid() + "/comm").strip()))
                    .findFirst());
  }

  /// Ranks that one process spawned share its variables. They follow each other, after those of the
  /// processes before it.
  private static List<Rank> numbered(List<Member> found) {
    Set<ProcessHandle> parents =
        found.stream()
            .flatMap(each -> each.process().parent().stream())
            .collect(Collectors.toSet());
    Map<Object, List<Member>> families =
        found.stream().collect(Collectors.groupingBy(each -> family(each, parents)));
    List<Rank> ranks = new ArrayList<>();
    for (Member member : found) {
      List<Member> family = Objects.requireNonNull(families.get(family(member, parents)));
      if (family.size() == 1 && member.numbering() != null) {
        ranks.add(new Rank(member.process(), member.rank(), member.size(), false));
      } else {
        boolean told =
            family.stream().map(each -> each.number("LOCAL_RANK", 0)).distinct().count()
                == family.size();
        int local =
            told
                ? member.number("LOCAL_RANK", 0)
                : family.stream().map(Member::process).toList().indexOf(member.process());
        int node = member.number("NODE_RANK", Math.max(0, member.rank()));
        ranks.add(
            new Rank(
                member.process(),
                node * family.size() + local,
                told ? family.getLast().number("WORLD_SIZE", 0) : 0,
                !told || family.size() == 1));
      }
    }
    return ranks;
  }

  /// Equal for a process and those that it started without giving them numbers of their own.
  private static Object family(Member member, Set<ProcessHandle> parents) {
    return List.of(
        parents.contains(member.process()) || member.parent() == null
            ? member.process()
            : member.parent().process(),
        member.rank());
  }
}
