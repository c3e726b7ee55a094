package dev.gridlock.diagnostics.profiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The names of a file's events, each kept once, with what it means.
final class Names {
  private static final int MAX_LENGTH = 256;
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\"/\\\\])");
  private static final Pattern STEP = Pattern.compile("ProfilerStep#(\\d{1,9})");
  private static final Pattern GARBAGE =
      Pattern.compile("(?i)\\bgc\\b|\\bgc_|garbage|<built-in function collect>");

  /// What a name says about its event.
  enum Meaning {
    STEP,
    NCCL_KERNEL,
    /// `record_param_comms`, which holds the arguments of an NCCL call.
    CALL_ARGUMENTS,
    /// The operator through which any backend is called.
    CALL_OPERATOR,
    GLOO_CALL,
    SYNC,
    /// A copy or a free, which may have to wait for the GPU.
    POSSIBLE_SYNC,
    DATA_LOADER,
    GARBAGE_COLLECTION,
    OTHER;

    boolean isAboutCalls() {
      return this == NCCL_KERNEL
          || this == CALL_ARGUMENTS
          || this == CALL_OPERATOR
          || this == GLOO_CALL;
    }
  }

  private final List<String> texts = new ArrayList<>();
  private final List<Meaning> meanings = new ArrayList<>();
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();

  /// Known by a 64-bit hash, which spares a string for each event.
  int number(JsonWindow json, int from, int to) {
    int end = Math.min(to, from + MAX_LENGTH);
    long hash = (long) to - from;
    for (int at = from; at < end; at += Long.BYTES) {
      hash =
          HashCommon.mix(hash)
              ^ (json.word(at) << (Byte.SIZE * Math.max(0, at + Long.BYTES - end)));
    }
    int number = numbers.getOrDefault(hash, -1);
    if (number < 0) {
      number = texts.size();
      numbers.put(hash, number);
      texts.add(ESCAPE.matcher(new String(json.bytes, from, end - from, UTF_8)).replaceAll("$1"));
      meanings.add(meaningOf(texts.getLast()));
    }
    return number;
  }

  private static Meaning meaningOf(String name) {
    if (STEP.matcher(name).matches()) {
      return Meaning.STEP;
    }
    if (Stream.of(
            "ncclKernel", "ncclDevKernel", "ncclSymk", "ncclSymDevKernel", "rcclGenericKernel")
        .anyMatch(name::contains)) {
      return Meaning.NCCL_KERNEL;
    }
    if (name.equals("record_param_comms")) {
      return Meaning.CALL_ARGUMENTS;
    }
    if (name.startsWith("c10d::")) {
      return Meaning.CALL_OPERATOR;
    }
    if (name.startsWith("gloo:")) {
      return Meaning.GLOO_CALL;
    }
    if (name.startsWith("cu") || name.startsWith("hip")) {
      if (name.contains("Synchronize")) {
        return Meaning.SYNC;
      }
      if (name.contains("Memcpy") || name.contains("Free")) {
        return Meaning.POSSIBLE_SYNC;
      }
    }
    String plain = name.toLowerCase(Locale.ROOT).replace("_", "");
    if (plain.contains("dataloader") || plain.contains("dataloading")) {
      return Meaning.DATA_LOADER;
    }
    return GARBAGE.matcher(name).find() ? Meaning.GARBAGE_COLLECTION : Meaning.OTHER;
  }

  String text(int name) {
    return texts.get(name);
  }

  Meaning meaning(int name) {
    return meanings.get(name);
  }

  /// The number in a name that means [Meaning#STEP].
  int step(int name) {
    return Integer.parseInt(text(name).substring(text(name).indexOf('#') + 1));
  }
}
