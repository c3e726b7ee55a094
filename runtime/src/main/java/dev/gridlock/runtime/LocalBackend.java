package dev.gridlock.runtime;

import dev.gridlock.runtime.cuda.CudaTransport;
import dev.gridlock.runtime.cuda.Driver;
import dev.gridlock.runtime.host.HostTransport;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.LaunchQueues;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.runtime.work.Transport;
import dev.gridlock.simulator.Words;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// All ranks as threads of this process. NCCL communicators use the GPU if there is one.
final class LocalBackend implements Backend {
  private final List<LaunchQueues> ranks;
  private final @Nullable CudaTransport cuda;

  LocalBackend(int count, RunThreads threads, @Nullable CudaTransport cuda, Listener listener) {
    Transport host = new HostTransport(threads);
    Transport device = cuda == null ? host : cuda;
    this.cuda = cuda;
    this.ranks =
        IntStream.range(0, count)
            .mapToObj(rank -> new LaunchQueues(rank, threads, host, device, listener::completed))
            .toList();
  }

  @Override
  public BackendKind kind() {
    return cuda == null ? BackendKind.HOST : BackendKind.CUDA;
  }

  @Override
  public String description() {
    return cuda == null
        ? Words.count(ranks.size(), "rank") + " on threads, without a GPU"
        : Backend.onGpus(ranks.size(), cuda.gpus(), Driver.gpus().getFirst().name());
  }

  @Override
  public boolean sharesGpus() {
    return cuda != null && cuda.gpus() < ranks.size();
  }

  @Override
  public String perform(int rank, RankCommand command) {
    ranks.get(rank).add((RankCommand.Launch) command);
    return "";
  }

  @Override
  public void kill(int rank) {
    // A rank here is only a thread, which has already ended.
  }

  @Override
  public void close() {
    if (cuda != null) {
      cuda.close();
    }
  }
}
