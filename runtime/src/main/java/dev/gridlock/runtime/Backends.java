package dev.gridlock.runtime;

import dev.gridlock.runtime.cluster.Hub;
import dev.gridlock.runtime.cuda.CudaTransport;
import dev.gridlock.runtime.cuda.Driver;
import dev.gridlock.runtime.nccl.NcclLibrary;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.util.Optional;

/// Chooses the backend and sets it up.
final class Backends {
  private static final int MOST_RANKS = 4096;

  private Backends() {}

  static void checkSize(int ranks) {
    if (ranks > MOST_RANKS) {
      throw new InputException(
          "a real run takes at most %s, and this has %s; `gridlock simulate` takes any number"
              .formatted(Words.count(MOST_RANKS, "rank"), Words.number(ranks)));
    }
  }

  static Backend start(int ranks, RunOptions options, RunThreads threads, Backend.Listener listener)
      throws InterruptedException {
    if (options.launcher() != null) {
      return Hub.start(
          ranks, options.backend(), options.ncclLibrary(), options.launcher(), threads, listener);
    }
    return switch (options.backend() == BackendKind.AUTO
        ? best(ranks, options)
        : options.backend()) {
      case AUTO, HOST -> new LocalBackend(ranks, threads, null, listener);
      case CUDA -> {
        refuse(BackendKind.CUDA, CudaTransport.refusal(ranks));
        yield new LocalBackend(ranks, threads, new CudaTransport(threads, ranks), listener);
      }
      case NCCL -> {
        refuse(BackendKind.NCCL, NcclLibrary.refusal(options.ncclLibrary()));
        yield Hub.start(ranks, BackendKind.NCCL, options.ncclLibrary(), null, threads, listener);
      }
    };
  }

  private static BackendKind best(int ranks, RunOptions options) {
    if (Driver.gpus().size() >= ranks && NcclLibrary.refusal(options.ncclLibrary()).isEmpty()) {
      return BackendKind.NCCL;
    }
    return CudaTransport.refusal(ranks).isEmpty() ? BackendKind.CUDA : BackendKind.HOST;
  }

  private static void refuse(BackendKind backend, Optional<String> refusal) {
    if (refusal.isPresent()) {
      throw new InputException(
          "the "
              + backend
              + " backend cannot run here: "
              + refusal.get()
              + ". `--backend host` needs no GPU");
    }
  }
}
