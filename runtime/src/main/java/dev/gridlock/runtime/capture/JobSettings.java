package dev.gridlock.runtime.capture;

import dev.gridlock.simulator.ExternalCommand;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The variables that direct a job's evidence into a folder.
public final class JobSettings {
  static final String DUMP_PIPE = "TORCH_NCCL_DEBUG_INFO_PIPE_FILE";

  private final Map<String, String> user;
  private final Map<String, String> settings = new LinkedHashMap<>();

  private JobSettings(Map<String, String> user) {
    this.user = user;
  }

  /// What to add to the user's environment. Whatever they have set stays as it is.
  ///
  /// @param library null if it could not be built
  public static Map<String, String> of(
      Map<String, String> user, Path folder, @Nullable Path library, Duration timeout) {
    JobSettings job = new JobSettings(user);
    Path absolute = folder.toAbsolutePath().normalize();
    if (library != null) {
      job.prepend("LD_PRELOAD", library.toString());
      // A program built with AddressSanitizer would otherwise refuse to start.
      job.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
      job.settings.put("GRIDLOCK_CAPTURE", absolute.toString());
      job.settings.put("GRIDLOCK_CAPTURE_TIMEOUT_MS", Long.toString(timeout.toMillis()));
    }
    // Whoever has chosen a level also expects the lines where they have always been.
    if (job.suggest("INFO", "NCCL_DEBUG")) {
      job.suggest(absolute.toString().replace("%", "%%") + "/nccl.%h.%p.log", "NCCL_DEBUG_FILE");
    }
    job.suggest("2000", "TORCH_FR_BUFFER_SIZE", "TORCH_NCCL_TRACE_BUFFER_SIZE");
    job.suggest(
        absolute + "/dump.rank", "TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE");
    // PyTorch 2.9 makes its pipe only for the old name. The hook hides both from versions that
    // warn.
    job.repeat("TORCH_FR_BUFFER_SIZE", "TORCH_NCCL_TRACE_BUFFER_SIZE");
    job.repeat("TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE");
    job.suggest(absolute + "/comms.rank", "TORCHCOMM_FR_DUMP_TEMP_FILE");
    job.suggest("1", "TORCH_NCCL_DUMP_ON_TIMEOUT");
    return job.settings;
  }

  /// What lets a watcher ask the job for dumps and a RAS report.
  static Map<String, String> forWatcher(Map<String, String> user, Path folder) {
    JobSettings job = new JobSettings(user);
    if (canHoldPipes(folder)) {
      job.suggest(folder.toAbsolutePath().normalize() + "/.dump", DUMP_PIPE);
    }
    // On the usual port, another job on this host might answer.
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      job.suggest("localhost:" + free.getLocalPort(), Ras.ADDRESS);
    } catch (IOException _) {
      // Without a loopback interface there is no report to ask for.
    }
    return job.settings;
  }

  /// PyTorch fails if it cannot make its pipe, and some file systems have none.
  private static boolean canHoldPipes(Path folder) {
    Path trial = folder.toAbsolutePath().resolve(".trial.pipe");
    return ExternalCommand.output(List.of("mkfifo", trial.toString()), Duration.ofSeconds(5))
            .isPresent()
        && trial.toFile().delete();
  }

  private void prepend(String name, String value) {
    String own = user.getOrDefault(name, "");
    settings.put(name, own.isEmpty() ? value : value + ":" + own);
  }

  private void repeat(String name, String olderName) {
    String value = settings.getOrDefault(name, user.get(name));
    if (value != null) {
      suggest(value, olderName);
    }
  }

  /// Sets a variable, unless the user has set it under this name or an older one.
  private boolean suggest(String value, String... names) {
    boolean free = Stream.of(names).noneMatch(user::containsKey);
    if (free) {
      settings.put(names[0], value);
    }
    return free;
  }
}
