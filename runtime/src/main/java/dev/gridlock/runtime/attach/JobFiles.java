package dev.gridlock.runtime.attach;

import dev.gridlock.runtime.capture.Folders;
import dev.gridlock.runtime.capture.Proc;
import dev.gridlock.runtime.capture.Rank;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Finds the files that a running job writes its evidence to.
final class JobFiles {
  private static final Pattern WRITE_ONLY = Pattern.compile("(?m)^flags:\\s+\\d*1$");
  private static final List<String> DUMP_VARIABLES =
      List.of("TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE");

  /// @param name the file's own name
  /// @param source the descriptor in `/proc`, which also reaches a deleted file or one in a
  ///   container
  /// @param rank the one that alone writes to it, or [Rank#UNKNOWN]
  record Log(String name, Path source, int rank) {}

  private JobFiles() {}

  /// What is behind the ranks' standard output and error, also through a launcher or `tee`, and
  /// NCCL's own logs.
  static List<Log> logs(LocalJob job) {
    Map<String, Log> logs = new LinkedHashMap<>();
    for (Rank rank : job.ranks()) {
      // Beside a single rank, those of other hosts may write to the file.
      int owner = job.ranks().size() > 1 ? rank.number() : Rank.UNKNOWN;
      Stream.concat(outputs(rank.process()), ncclLogs(rank))
          .forEach(descriptor -> add(logs, descriptor, owner));
    }
    Set<String> pipes =
        Stream.concat(job.launchers().stream(), job.ranks().stream().map(Rank::process))
            .flatMap(JobFiles::outputs)
            .map(Proc::link)
            .filter(target -> target.startsWith("pipe:"))
            .collect(Collectors.toSet());
    Stream<ProcessHandle> tees =
        ProcessHandle.allProcesses()
            .filter(
                each -> isNamed(each, "tee") && pipes.contains(Proc.link(each.pid() + "/fd/0")));
    Stream.concat(job.launchers().stream(), tees)
        .flatMap(
            each ->
                isNamed(each, "tee") || isNamed(each, "srun")
                    ? descriptors(each.pid()).filter(JobFiles::isForWriting)
                    : outputs(each))
        .forEach(descriptor -> add(logs, descriptor, Rank.UNKNOWN));
    return List.copyOf(logs.values());
  }

  private static Stream<String> outputs(ProcessHandle process) {
    return Stream.of(process.pid() + "/fd/1", process.pid() + "/fd/2");
  }

  private static Stream<String> ncclLogs(Rank rank) {
    String pattern =
        new File(Proc.environment(rank.pid()).getOrDefault("NCCL_DEBUG_FILE", "")).getName();
    String name = Pattern.quote(pattern).replaceAll("%[hp]", "\\\\E.+\\\\Q");
    return descriptors(rank.pid())
        .filter(
            descriptor ->
                !pattern.isEmpty() && new File(Proc.link(descriptor)).getName().matches(name));
  }

  private static boolean isNamed(ProcessHandle process, String name) {
    return Proc.text(process.pid() + "/comm").strip().equals(name);
  }

  private static Stream<String> descriptors(long pid) {
    return Folders.list(Path.of("/proc/" + pid + "/fd")).stream()
        .map(file -> pid + "/fd/" + file.getName());
  }

  private static boolean isForWriting(String descriptor) {
    return WRITE_ONLY.matcher(Proc.text(descriptor.replace("/fd/", "/fdinfo/"))).find();
  }

  private static void add(Map<String, Log> logs, String descriptor, int rank) {
    Path source = Path.of("/proc", descriptor);
    String target = Proc.link(descriptor);
    if (Files.isRegularFile(source)) {
      logs.merge(
          target,
          new Log(target.replaceFirst("(?s).*/", ""), source, rank),
          (known, _) ->
              known.rank() == rank ? known : new Log(known.name(), known.source(), Rank.UNKNOWN));
    }
  }

  /// The Flight Recorder dumps that these ranks have written since they started.
  static List<File> dumps(List<Rank> ranks) {
    return ranks.stream()
        .flatMap(
            rank ->
                dumpStems(Proc.environment(rank.pid()))
                    .map(stem -> inside(rank, stem + rank.number()))
                    .filter(
                        file ->
                            file.isFile()
                                && Instant.ofEpochMilli(file.lastModified())
                                    .isAfter(
                                        rank.process().info().startInstant().orElse(Instant.MAX))))
        .toList();
  }

  /// The usual places differ between PyTorch's releases.
  private static Stream<String> dumpStems(Map<String, String> environment) {
    String cache =
        environment.getOrDefault(
            "XDG_CACHE_HOME", environment.getOrDefault("HOME", "") + "/.cache");
    return DUMP_VARIABLES.stream()
        .filter(environment::containsKey)
        .findFirst()
        .map(variable -> Stream.of(environment.getOrDefault(variable, "")))
        .orElse(
            Stream.of(
                cache + "/torch/comm_lib_trace_rank_",
                cache + "/torch/nccl_trace_rank_",
                "/tmp/nccl_trace_rank_"));
  }

  private static File inside(Rank rank, String path) {
    return new File("/proc/" + rank.pid() + (path.startsWith("/") ? "/root" : "/cwd/") + path);
  }
}
