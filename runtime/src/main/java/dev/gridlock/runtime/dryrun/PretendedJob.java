package dev.gridlock.runtime.dryrun;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.runtime.capture.Folders;
import dev.gridlock.runtime.capture.JobSettings;
import dev.gridlock.runtime.capture.NativeBuild;
import dev.gridlock.runtime.capture.RecordingLibrary;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.DryRun;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A program that runs in the sandbox, believes in a layout, and is recorded into a folder.
public final class PretendedJob implements AutoCloseable {
  /// The file in the folder that holds all that the job prints.
  public static final String OUTPUT = "output.log";

  /// For how long the capture files have to show no call before they show a job that stands still.
  public static final Duration QUIET = Duration.ofMillis(200);

  static final String RESOURCES = "/dev/gridlock/runtime/dryrun/";

  private static final NativeBuild LIBRARY =
      new NativeBuild(
          "pretend",
          "libgridlock-pretend.so",
          List.of(
              "linking.h",
              "linking.c",
              RESOURCES + "pretend.h",
              RESOURCES + "nodes.c",
              RESOURCES + "gpus.c",
              RESOURCES + "tensors.c"));

  /// With these, a launcher would use the user's allocation, and a rank would take another place.
  private static final String PLACE_VARIABLES =
      "(SLURM|PBS|LSB|LSF|PMIX?|PALS|OMPI_COMM_WORLD|TORCHELASTIC)_.*|(LOCAL_|GROUP_|NODE_)?(RANK|WORLD_SIZE)|NCCL_(HOSTID|COMM_ID|NET|NET_PLUGIN)";

  /// What lets any number of ranks share this machine, whatever the user has set for the cluster.
  private static final Map<String, String> ONE_MACHINE =
      Map.ofEntries(
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT", "1"),
          Map.entry("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
          Map.entry("OMPI_MCA_rmaps_base_oversubscribe", "1"),
          Map.entry("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
          Map.entry("OMPI_MCA_hwloc_base_binding_policy", "none"),
          Map.entry("OMPI_MCA_mpi_yield_when_idle", "1"),
          Map.entry("OMPI_MCA_odls_base_sigkill_timeout", "0"),
          Map.entry("OMPI_MCA_pml", "ob1"),
          Map.entry("OMPI_MCA_btl", "^openib,ofi,uct,usnic,tcp"),
          Map.entry("NCCL_SOCKET_IFNAME", "lo"),
          Map.entry("GLOO_SOCKET_IFNAME", "lo"),
          Map.entry("NCCL_IB_DISABLE", "1"),
          Map.entry("OMP_NUM_THREADS", "1"),
          Map.entry("WANDB_MODE", "disabled"),
          Map.entry("HF_HUB_OFFLINE", "1"));

  private static final List<String> MODULES =
      List.of(
          "gridlock_dry_run.py", "gridlock_backend.py", "gridlock_cuda.py", "gridlock_tensors.py");

  private final Path scratch = Folders.temporary();
  private final Sandbox sandbox;
  private final @Nullable Hub hub;

  /// Starts it.
  ///
  /// @param folder an empty one
  /// @param steps of training, after which a PyTorch script is paused
  /// @param settings further variables for the job
  /// @throws InputException if it would not fit in memory, or cannot be prepared
  public PretendedJob(
      DryRun run, Path folder, boolean isolated, int steps, Map<String, String> settings) {
    try {
      Launch launch = Launch.of(run.filled());
      Memory.check(launch, run.layout().ranks());
      Path shared = folder.toRealPath();
      Path own = Files.createDirectory(scratch.toRealPath().resolve("run"));
      ProcessBuilder job =
          new ProcessBuilder(command(launch, own, steps))
              .directory(new File(run.directory()))
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(shared.resolve(OUTPUT).toFile()));
      Map<String, String> environment = job.environment();
      environment.keySet().removeIf(name -> name.matches(PLACE_VARIABLES));
      environment.putAll(ONE_MACHINE);
      environment.put("TMPDIR", own.toString());
      environment.put(
          "GRIDLOCK_SEATS",
          Files.writeString(own.resolve("seats"), seats(run.layout())).toString());
      if (environment.containsKey("CUDA_VISIBLE_DEVICES")) {
        environment.put("GRIDLOCK_VISIBLE_DEVICES", environment.get("CUDA_VISIBLE_DEVICES"));
      }
      environment.merge(
          "LD_PRELOAD",
          LIBRARY.get(environment, shared).toString(),
          (users, ours) -> users + ":" + ours);
      environment.putAll(
          JobSettings.of(environment, shared, RecordingLibrary.get(environment, shared), QUIET));
      if (launch instanceof Launch.Python python) {
        environment.putAll(forPython(python, run.layout(), own.resolve("hub")));
        hub = new Hub(own.resolve("hub"), run.layout().ranks());
      } else {
        hub = null;
      }
      environment.putAll(settings);
      sandbox = new Sandbox(job, isolated, scratch.toRealPath(), shared);
    } catch (IOException e) {
      Folders.delete(scratch);
      throw InputException.cannot("start a dry run in", Path.of(run.directory()), e);
    }
  }

  private static List<String> command(Launch launch, Path own, int steps) throws IOException {
    return switch (launch) {
      case Launch.Mpi mpi -> mpi.command();
      case Launch.Python python -> {
        Path modules = Files.createDirectory(own.resolve("python"));
        for (String module : MODULES) {
          try (InputStream source =
              requireNonNull(PretendedJob.class.getResourceAsStream(module))) {
            Files.copy(source, modules.resolve(module));
          }
        }
        yield Stream.of(
                python.interpreter(),
                List.of(modules.resolve(MODULES.getFirst()).toString(), Integer.toString(steps)),
                python.program())
            .flatMap(List::stream)
            .toList();
      }
    };
  }

  /// What torchrun gives all ranks alike, and what turns off all that needs a real GPU.
  private static Map<String, String> forPython(Launch.Python python, Layout layout, Path socket) {
    List<String> options = python.interpreter().subList(1, python.interpreter().size());
    return Map.ofEntries(
        Map.entry("WORLD_SIZE", Integer.toString(layout.ranks())),
        Map.entry("ROLE_WORLD_SIZE", Integer.toString(layout.ranks())),
        Map.entry("GROUP_WORLD_SIZE", Integer.toString(layout.nodes())),
        Map.entry("ROLE_NAME", "default"),
        Map.entry("MASTER_ADDR", layout.nodeName(0)),
        Map.entry("MASTER_PORT", "29500"),
        Map.entry("TORCHELASTIC_RUN_ID", "dry-run"),
        Map.entry("TORCHELASTIC_RESTART_COUNT", "0"),
        Map.entry("TORCHELASTIC_MAX_RESTARTS", "0"),
        Map.entry("GRIDLOCK_HUB", socket.toString()),
        Map.entry("GRIDLOCK_GPUS", Integer.toString(layout.gpusPerNode())),
        Map.entry("GRIDLOCK_PYTHON_OPTIONS", String.join(" ", options)),
        Map.entry("CUDA_VISIBLE_DEVICES", ""),
        Map.entry("TORCHDYNAMO_DISABLE", "1"),
        Map.entry("PYTORCH_JIT", "0"));
  }

  /// Null unless it is a PyTorch script.
  public @Nullable Hub hub() {
    return hub;
  }

  /// A line for each rank, as `nodes.c` reads it.
  private static String seats(Layout layout) {
    int[] ranksOfNode = new int[layout.nodes()];
    IntStream.range(0, layout.ranks()).forEach(rank -> ranksOfNode[layout.node(rank)]++);
    return IntStream.range(0, layout.ranks())
        .mapToObj(
            rank -> {
              int node = layout.node(rank);
              int gpus =
                  layout.hosts() == null
                      ? layout.gpusPerNode()
                      : layout.hosts().hosts().get(node).gpus();
              return node
                  + " "
                  + layout.gpu(rank)
                  + " "
                  + ranksOfNode[node]
                  + " "
                  + gpus
                  + " "
                  + layout.nodeName(node)
                  + "\n";
            })
        .collect(joining());
  }

  /// The command's exit status, if it ends within this time.
  ///
  /// @throws InputException if it could not be started
  public OptionalInt await(Duration time) throws InterruptedException {
    return sandbox.await(time);
  }

  /// The processor time that its living processes have used.
  public Duration busy() {
    return sandbox
        .processes()
        .flatMap(each -> each.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  /// Kills all its processes at once, so the capture files stay as they are.
  public void stop() {
    sandbox.stop();
  }

  /// Once it has ended, the files that it would have `created`, `changed` or `deleted`.
  public List<Map.Entry<Path, String>> changes() {
    return sandbox.changes();
  }

  @Override
  public void close() {
    stop();
    if (hub != null) {
      hub.close();
    }
    Folders.delete(scratch);
  }
}
