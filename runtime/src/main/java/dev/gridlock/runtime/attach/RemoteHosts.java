package dev.gridlock.runtime.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.runtime.capture.Folders;
import dev.gridlock.simulator.ExternalCommand;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/// Has each host of a job collect its evidence, through `srun` or `pdsh`. Each gets a command of
/// its own, so that one that is down holds no other up.
public final class RemoteHosts {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final int AT_ONCE = 64;
  private static final int MAX_NAMED = 8;

  /// @param failure why it gave nothing, or empty
  private record Reply(String host, String failure, List<String> gaps) {}

  private final List<String> hosts;
  private final Function<String, List<String>> prefix;
  private final boolean throughShell;

  private RemoteHosts(
      List<String> hosts, Function<String, List<String>> prefix, boolean throughShell) {
    this.hosts = hosts;
    this.prefix = prefix;
    this.throughShell = throughShell;
  }

  /// The nodes of a running job, each reached by a step beside the job's own.
  ///
  /// @throws InputException if Slurm knows no such job
  public static RemoteHosts ofSlurm(SlurmJob job) {
    List<String> hosts = ask("scontrol", "show", "hostnames", job.nodes()).lines().toList();
    return new RemoteHosts(
        hosts,
        host ->
            List.of(
                "srun",
                "--jobid=" + job.id(),
                "--overlap",
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + host,
                "--mpi=none",
                "--job-name=gridlock",
                "--chdir=/",
                "--export=ALL",
                "--quiet"),
        false);
  }

  /// The hosts of a list as `pdsh -w` takes it.
  ///
  /// @throws InputException if it names no host
  public static RemoteHosts ofPdsh(String list) {
    String expanded =
        ask("pdsh", "-Q", "-w", list)
            .lines()
            .dropWhile(line -> !line.contains("Target nodes"))
            .skip(1)
            .collect(Collectors.joining());
    if (expanded.isBlank()) {
      throw new InputException(
          "pdsh finds no host in `" + list + "`; write them as in node[01-08]");
    }
    return new RemoteHosts(
        List.of(expanded.strip().split(",")), host -> List.of("pdsh", "-N", "-w", host), true);
  }

  static String ask(String... command) {
    return ExternalCommand.output(List.of(command), PATIENCE)
        .orElseThrow(
            () ->
                new InputException(
                    "`" + command[0] + "` is not installed here, or does not answer"));
  }

  public int size() {
    return hosts.size();
  }

  /// Runs `collector`, which must end in [#answer], on every host. Returns the gaps.
  ///
  /// @throws InputException if no host answers
  public List<String> collect(List<String> collector, Path folder, Duration patience) {
    List<Reply> replies =
        hosts.stream()
            .gather(
                Gatherers.mapConcurrent(AT_ONCE, host -> visit(host, collector, folder, patience)))
            .toList();
    if (replies.stream().noneMatch(reply -> reply.failure().isEmpty())) {
      throw new InputException(
          "no host answered; " + replies.getFirst().host() + ": " + replies.getFirst().failure());
    }
    Map<String, List<String>> byGap = new LinkedHashMap<>();
    List<String> gaps = new ArrayList<>();
    List<Reply> silent = replies.stream().filter(reply -> !reply.failure().isEmpty()).toList();
    if (!silent.isEmpty()) {
      gaps.add(
          "Nothing is known of "
              + Words.some(silent.stream().map(Reply::host).toList(), MAX_NAMED, "host")
              + ": "
              + silent.getFirst().failure()
              + ". A host that is down or frozen can itself be the cause.");
    }
    replies.forEach(
        reply ->
            reply
                .gaps()
                .forEach(
                    gap -> byGap.computeIfAbsent(gap, _ -> new ArrayList<>()).add(reply.host())));
    byGap.forEach(
        (gap, where) ->
            gaps.add(
                where.size() == hosts.size()
                    ? gap
                    : "On " + Words.some(where, MAX_NAMED, "host") + ": " + gap));
    return gaps;
  }

  private Reply visit(String host, List<String> collector, Path folder, Duration patience) {
    List<String> command = new ArrayList<>(prefix.apply(host));
    command.addAll(throughShell ? List.of(forPdsh(collector)) : collector);
    Path work = Folders.temporary();
    try {
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(work.resolve("out").toFile())
              .redirectError(work.resolve("err").toFile());
      // Inside an allocation, these would be taken as options for the new step.
      builder
          .environment()
          .keySet()
          .removeIf(name -> name.matches("(?:SLURM|SRUN)_(?!CONF|JWT|CLUSTERS).*"));
      boolean ended = run(builder.start(), patience);
      Optional<List<String>> gaps =
          HostArchive.unpack(Files.readAllBytes(work.resolve("out")), folder);
      String said =
          new String(Files.readAllBytes(work.resolve("err")), UTF_8)
              .lines()
              .filter(line -> !line.isBlank())
              .findFirst()
              .orElse("it printed nothing");
      return new Reply(
          host,
          gaps.isPresent()
              ? ""
              : ended
                  ? said.strip().replaceFirst("^gridlock: ", "").replaceFirst("\\.$", "")
                  : "no answer came in " + patience.toSeconds() + " s",
          gaps.orElse(List.of()));
    } catch (IOException e) {
      throw InputException.cannot("collect into", folder, e);
    } finally {
      Folders.delete(work);
    }
  }

  private static String forPdsh(List<String> words) {
    return words.stream()
        .map(word -> "'" + word.replace("'", "'\\''").replace("%", "%%") + "'")
        .collect(Collectors.joining(" "));
  }

  private static boolean run(Process process, Duration patience) {
    try {
      return process.waitFor(patience);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      // On SIGTERM srun cancels its own step, and no other.
      Stream.concat(process.descendants(), Stream.of(process.toHandle()))
          .toList()
          .forEach(ProcessHandle::destroy);
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(process::destroyForcibly);
    }
  }

  /// The other end: collects on this host, and prints the result for [#collect].
  public static void answer(Map<String, String> marks, Duration interval, PrintWriter out) {
    LocalJob job = LocalJob.marked(marks);
    Path work = Folders.temporary();
    try {
      HostArchive.print(work, HostEvidence.collect(job, work, interval), out);
    } catch (IOException e) {
      throw InputException.cannot("read", work, e);
    } finally {
      Folders.delete(work);
    }
  }
}
