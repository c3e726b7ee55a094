package dev.gridlock.runtime.cluster;

import dev.gridlock.runtime.work.BackendKind;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// What a worker knows before it connects to the hub.
///
/// @param localRank its position on its host, which chooses its GPU
record WorkerConfig(
    int rank, int localRank, boolean spansHosts, BackendKind backend, @Nullable Path ncclLibrary) {}
