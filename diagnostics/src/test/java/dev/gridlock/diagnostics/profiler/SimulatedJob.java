package dev.gridlock.diagnostics.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.profile.ProfileAnalysis;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.trace.Origin;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/// A 3D-parallel job that writes files like those of PyTorch's profiler. It keeps time by itself,
/// with no code of the product, so its step without a delay is an independent answer.
final class SimulatedJob {
  static final int STEPS = 5;
  static final long MILLI = 1_000_000;
  private static final int MICROBATCHES = 4;
  private static final long LAUNCH = 30_000;

  /// What is planted. `nanos` is for each step.
  enum Fault {
    NONE,
    SLOW_GPU,
    EXTRA_KERNEL,
    DATA_LOADER,
    GARBAGE_IN_TURN,
    HEAVY_STAGE,
    SLOW_LINK
  }

  private sealed interface Item {}

  private record Kernel(String name, long nanos) implements Item {}

  private record Host(String name, long nanos) implements Item {}

  private record Call(String name, String group, List<Integer> members, int peer, String key)
      implements Item {}

  private record EndOfStep() implements Item {}

  private final class Rank {
    final int rank;
    final Deque<Item> program = new ArrayDeque<>();
    final List<String> events = new ArrayList<>();
    final long skew;
    long host;
    long gpu;
    long stepStart;
    int step;
    int correlation;

    Rank(int rank) {
      this.rank = rank;
      skew = 100_000 * MILLI + (long) (new Random(seed * 31 + rank / tp).nextDouble() * maxSkew);
    }

    void span(String category, String name, int track, long start, long end, String arguments) {
      events.add(
          "{\"ph\":\"X\",\"cat\":\""
              + category
              + "\",\"name\":\""
              + name
              + "\",\"pid\":0,\"tid\":"
              + track
              + ",\"ts\":"
              + BigDecimal.valueOf(start + skew, 3)
              + ",\"dur\":"
              + BigDecimal.valueOf(end - start, 3)
              + ",\"args\":{"
              + arguments
              + "}}");
    }

    void launch(String kernel, int stream, long start, long end) {
      String id = "\"correlation\":" + ++correlation;
      span("cuda_runtime", "cudaLaunchKernel", 1, host + 1000, host + 6000, id);
      span("kernel", kernel, stream, start, end, id);
      host += LAUNCH;
      gpu = end;
    }

    long ready() {
      return Math.max(gpu + 1500, host + 8000);
    }
  }

  final int dp;
  final int pp;
  final int tp;
  Fault fault = Fault.NONE;
  int culprit;
  long nanos;
  long maxSkew;
  boolean namesGroups = true;
  private final long seed;
  private List<Rank> ranks = List.of();

  SimulatedJob(int dp, int pp, int tp, long seed) {
    this.dp = dp;
    this.pp = pp;
    this.tp = tp;
    this.seed = seed;
  }

  SimulatedJob with(Fault planted, int rank, long delay) {
    fault = planted;
    culprit = rank;
    nanos = delay;
    return this;
  }

  int size() {
    return dp * pp * tp;
  }

  int stage(int rank) {
    return rank / tp % pp;
  }

  /// Runs it, and returns the mean step in seconds.
  double run() {
    ranks = IntStream.range(0, size()).mapToObj(Rank::new).toList();
    ranks.forEach(this::write);
    while (ranks.stream().anyMatch(rank -> !rank.program.isEmpty())) {
      for (Rank rank : ranks) {
        boolean goesOn = true;
        while (goesOn && !rank.program.isEmpty()) {
          goesOn = advance(rank);
        }
      }
    }
    return ranks.stream().mapToLong(rank -> rank.host).max().orElseThrow() / 1e9 / STEPS;
  }

  private void write(Rank own) {
    int rank = own.rank;
    Random noise = new Random(seed + rank);
    for (int step = 0; step < STEPS; step++) {
      own.program.add(
          new Host(
              "enumerate(DataLoader)#__next__",
              MILLI / 2 + delay(Fault.DATA_LOADER, rank == culprit)));
      if (fault == Fault.GARBAGE_IN_TURN && rank == (culprit + step) % size()) {
        own.program.add(new Host("Python GC", nanos));
      }
      if (fault == Fault.EXTRA_KERNEL && rank == culprit) {
        own.program.add(new Kernel("void validate<float>(float*)", nanos));
      }
      for (int pass = 0; pass < 2 * MICROBATCHES; pass++) {
        int direction = pass < MICROBATCHES ? tp : -tp;
        String key = step + " " + pass;
        message(own, "recv", -direction, key);
        long extra = delay(Fault.SLOW_GPU, rank == culprit) / (6 * MICROBATCHES);
        for (String kernel : List.of("attention", "gemm", "norm")) {
          own.program.add(
              new Kernel(kernel, (long) (MILLI * (1 + 0.02 * noise.nextDouble())) + extra));
        }
        if (fault == Fault.HEAVY_STAGE && stage(rank) == stage(culprit)) {
          own.program.add(new Kernel("logits", nanos / (2 * MICROBATCHES)));
        }
        collective(own, "tensor", rank - rank % tp, 1, tp, key);
        message(own, "send", direction, key);
      }
      collective(own, "data", rank % (pp * tp), pp * tp, dp, "" + step);
      own.program.add(new Kernel("adam", MILLI));
      collective(own, "default_pg", 0, 1, size(), "" + step);
      own.program.add(new EndOfStep());
    }
  }

  private long delay(Fault kind, boolean here) {
    return fault == kind && here ? nanos : 0;
  }

  private void message(Rank own, String name, int offset, String key) {
    int stage = stage(own.rank) + offset / tp;
    if (stage >= 0 && stage < pp) {
      int first = own.rank - stage(own.rank) * tp;
      own.program.add(new Call(name, "pipeline", members(first, tp, pp), own.rank + offset, key));
    }
  }

  private void collective(Rank own, String group, int first, int stride, int size, String key) {
    if (size > 1) {
      own.program.add(new Call("allreduce", group, members(first, stride, size), -1, key));
    }
  }

  private static List<Integer> members(int first, int stride, int size) {
    return IntStream.range(0, size).mapToObj(member -> first + member * stride).toList();
  }

  private boolean advance(Rank own) {
    switch (own.program.element()) {
      case Kernel(String name, long length) ->
          own.launch(name, 7, own.ready(), own.ready() + length);
      case Host(String name, long length) -> {
        own.span("user_annotation", name, 1, own.host + 100, own.host + length, "");
        own.host += length;
      }
      case EndOfStep _ -> {
        long end = Math.max(own.host, own.gpu) + 5000;
        own.span("cuda_runtime", "cudaStreamSynchronize", 1, own.host, end, "");
        own.host = end + 1000;
        own.span("user_annotation", "ProfilerStep#" + own.step++, 1, own.stepStart, own.host, "");
        own.stepStart = own.host;
      }
      case Call call -> {
        return meet(own, call);
      }
    }
    own.program.remove();
    return true;
  }

  private boolean meet(Rank own, Call call) {
    List<Rank> joined =
        (call.peer < 0 ? call.members : List.of(own.rank, call.peer))
            .stream().map(ranks::get).toList();
    if (!joined.stream()
        .allMatch(
            rank ->
                rank.program.peek() instanceof Call other
                    && other.key.equals(call.key)
                    && other.group.equals(call.group)
                    && (call.peer < 0 || rank.equals(own) || other.peer == own.rank))) {
      return false;
    }
    long slow =
        delay(Fault.SLOW_LINK, call.group.equals("tensor") && call.members.contains(culprit));
    long end =
        joined.stream().mapToLong(Rank::ready).max().orElseThrow()
            + MILLI / 4
            + slow / (2 * MICROBATCHES);
    for (Rank rank : joined) {
      Call part = (Call) rank.program.remove();
      String group =
          "\"Process Group Name\":\""
              + part.group
              + part.members.getFirst()
              + "\",\"Process Group Description\":\""
              + part.group
              + "\",\"Process Group Ranks\":\""
              + part.members
              + "\",";
      rank.span(
          "cpu_op",
          "record_param_comms",
          1,
          rank.host,
          rank.host + LAUNCH - 1000,
          (namesGroups ? group : "")
              + "\"Collective name\":\""
              + part.name
              + "\",\"dtype\":\"Float\",\"In msg nelems\":1048576,\"Group size\":"
              + part.members.size()
              + (part.peer < 0 ? "" : ",\"Rank\":" + part.members.indexOf(part.peer)));
      rank.launch(
          part.peer < 0 ? "ncclDevKernel_AllReduce_Sum_f32_RING_LL" : "ncclDevKernel_SendRecv",
          20 + List.of("tensor", "data", "pipeline", "default_pg").indexOf(part.group),
          rank.ready(),
          end + rank.rank % 3 * 2000L);
    }
    return true;
  }

  /// One rank's file, with its events in no order, as the profiler writes them.
  String file(int rank) {
    List<String> events = new ArrayList<>(ranks.get(rank).events);
    Collections.shuffle(events, new Random(seed));
    return "{\"schemaVersion\":1,\"host_name\":\"node"
        + rank / tp
        + "\",\"distributedInfo\":{\"backend\":\"nccl\",\"rank\":"
        + rank
        + ",\"world_size\":"
        + size()
        + "},\n\"traceEvents\":[\n"
        + String.join(",\n", events)
        + "],\n\"baseTimeNanoseconds\":1798746264000000000}";
  }

  /// Through the reader, without touching the disk.
  ProfileReport report(IntPredicate recorded) throws IOException {
    ProfilerFiles files = new ProfilerFiles();
    for (int rank : IntStream.range(0, size()).filter(recorded).toArray()) {
      String text = file(rank);
      files.add(
          "rank" + rank + ".json",
          text.substring(0, 99),
          new ByteArrayInputStream(text.getBytes(UTF_8)),
          _ -> {});
    }
    return ProfileAnalysis.of(files.join(new Origin.Captured(List.of("job")), List.of())).report();
  }

  ProfileReport report() throws IOException {
    return report(_ -> true);
  }
}
