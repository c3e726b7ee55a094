package dev.gridlock.runtime.capture;

import dev.gridlock.simulator.ExternalCommand;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/// What can only be had while a job hangs: stacks, NCCL's RAS report and PyTorch's dumps.
public final class Snapshot {
  private static final int MAX_STACKS = 256;
  private static final int AT_ONCE = 8;
  private static final Pattern RANK =
      Pattern.compile("\0(?:RANK|OMPI_COMM_WORLD_RANK|PMI_RANK)=(\\d{1,7})\0");
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration DUMP_PATIENCE = Duration.ofSeconds(8);

  private final Path folder;
  private final Path own;
  private final List<Path> dumps = new ArrayList<>();
  private final List<String> gaps = new ArrayList<>();

  private Snapshot(Path folder) {
    this.folder = folder;
    this.own = folder.resolve("stall");
  }

  /// Looks only at the job's own processes on this host.
  ///
  /// @param recorded the process ids on the capture files
  public static Snapshot take(CapturedJob job, Set<Long> recorded) {
    Snapshot snapshot = new Snapshot(job.folder());
    List<ProcessHandle> processes = job.processes();
    List<ProcessHandle> ranks =
        processes.stream().filter(process -> recorded.contains(process.pid())).toList();
    if (recorded.isEmpty()) {
      ranks = processes.stream().filter(Snapshot::looksLikeRank).toList();
    }
    // A process that a debugger holds would neither dump nor answer.
    snapshot.requestDumps(job.setting(JobSettings.DUMP_PIPE), processes);
    Ras.report(job.setting(Ras.ADDRESS), processes)
        .ifPresent(report -> snapshot.save("ras.txt", report));
    snapshot.takeStacks(ranks);
    return snapshot;
  }

  /// Shells and launchers have children, and a data loader is the child of a Python rank.
  private static boolean looksLikeRank(ProcessHandle process) {
    return process.parent().filter(Snapshot::isPythonRank).isEmpty()
        && (isPythonRank(process) || process.children().findAny().isEmpty());
  }

  private static boolean isPythonRank(ProcessHandle process) {
    return isPython(process) && RANK.matcher(environment(process)).find();
  }

  private static boolean isPython(ProcessHandle process) {
    return new File(process.info().command().orElse("")).getName().startsWith("python");
  }

  private static String environment(ProcessHandle process) {
    return "\0" + Proc.text(process.pid() + "/environ");
  }

  private void requestDumps(String stem, List<ProcessHandle> processes) {
    List<String> pipes =
        stem.isEmpty()
            ? List.of()
            : processes.stream()
                .flatMap(process -> Proc.openFiles(process.pid()).stream())
                .filter(
                    file ->
                        new File(file)
                            .getName()
                            .matches(Pattern.quote(new File(stem).getName()) + "\\d+\\.pipe"))
                .distinct()
                .toList();
    long asked = System.currentTimeMillis() - 1000;
    for (String pipe : pipes) {
      // Opened for reading too, it cannot block.
      try (RandomAccessFile end = new RandomAccessFile(pipe, "rw")) {
        end.write('1');
      } catch (IOException _) {
        // Its process has just ended.
      }
    }
    long deadline = System.nanoTime() + DUMP_PATIENCE.toNanos();
    while (dumps.size() < pipes.size() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      dumps.clear();
      Folders.list(folder).stream()
          .filter(
              file ->
                  file.getName().startsWith("dump.rank")
                      && file.lastModified() >= asked
                      && file.length() > 0)
          .forEach(file -> dumps.add(file.toPath()));
    }
  }

  private void takeStacks(List<ProcessHandle> ranks) {
    long taken =
        ranks.stream()
            .limit(MAX_STACKS)
            .gather(Gatherers.mapConcurrent(AT_ONCE, this::takeStack))
            .filter(Boolean::booleanValue)
            .count();
    if (taken < ranks.size()) {
      gaps.add(
          "No stack was taken of "
              + (ranks.size() - taken)
              + " of the job's processes. That needs eu-stack, gdb or py-spy, and leave to attach.");
    }
  }

  private boolean takeStack(ProcessHandle process) {
    String pid = Long.toString(process.pid());
    List<List<String>> tools = new ArrayList<>();
    if (isPython(process)) {
      // It may be installed in the job's own environment only.
      Path beside = Path.of(process.info().command().orElse("")).resolveSibling("py-spy");
      Stream.of("py-spy", beside.toString())
          .forEach(spy -> tools.add(List.of(spy, "dump", "--pid", pid)));
    }
    // Neither debugger may fetch symbols from the network, or run a script that it finds.
    tools.add(List.of("env", "DEBUGINFOD_URLS=", "eu-stack", "-s", "-p", pid));
    tools.add(
        List.of(
            "env",
            "DEBUGINFOD_URLS=",
            "gdb",
            "-nx",
            "-batch",
            "-iex",
            "set auto-load off",
            "-ex",
            "set print frame-arguments none",
            "-ex",
            "thread apply all bt",
            "-p",
            pid));
    for (List<String> tool : tools) {
      String stack = ExternalCommand.output(tool, PATIENCE).orElse("");
      if (stack.contains("#1 ") || stack.contains(".py:")) {
        Matcher rank = RANK.matcher(environment(process));
        save("stack." + pid + (rank.find() ? ".rank" + rank.group(1) : "") + ".txt", stack);
        return true;
      }
    }
    return false;
  }

  private void save(String name, String text) {
    try {
      Files.writeString(Files.createDirectories(own).resolve(name), text);
    } catch (IOException _) {
      // The capture files have their space already, and are enough on a full disk.
    }
  }

  /// Sentences on what could not be had.
  public List<String> gaps() {
    return gaps;
  }

  /// Once the job goes on, the snapshot would only mislead.
  public void discard() {
    Folders.delete(own);
    dumps.forEach(dump -> dump.toFile().delete());
  }
}
