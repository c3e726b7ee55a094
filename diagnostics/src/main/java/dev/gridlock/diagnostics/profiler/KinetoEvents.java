package dev.gridlock.diagnostics.profiler;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/// What is kept of one profiler file while it is read. Times are nanoseconds after its base.
final class KinetoEvents {
  final Names names = new Names();

  /// Kernels, copies and fills.
  final Spans gpu = new Spans();

  /// Calls of CUDA's runtime and driver.
  final Spans cuda = new Spans();

  /// Operators, annotations and Python functions. The shortest are left out.
  final Spans host = new Spans();

  /// The spans of `host` that are PyTorch's operators.
  final BitSet operators = new BitSet();

  /// The arguments of the spans that are about communication, by span.
  final Map<Integer, CallArguments> gpuArguments = new HashMap<>();

  final Map<Integer, CallArguments> hostArguments = new HashMap<>();

  /// The thread or stream behind each track.
  final LongArrayList trackIds = new LongArrayList();

  Map<?, ?> distributedInfo = Map.of();
  String hostName = "";
  long base;
}
