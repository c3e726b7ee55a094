package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The processes that write NCCL lines to one file.
final class Processes {
  private static final int VOTES = 9;

  private final Evidence evidence;
  private final InternTable<Signature> signatures = new InternTable<>();
  private final Int2ObjectOpenHashMap<List<NcclProcess>> byPid = new Int2ObjectOpenHashMap<>();
  private final Long2ObjectOpenHashMap<List<NcclProcess>> byPointer =
      new Long2ObjectOpenHashMap<>();

  private final Map<NcclProcess, List<String>> spellings = new HashMap<>();

  /// By a 64-bit hash of the id and of the host's name, read backwards. In containers, thousands of
  /// processes have the same id.
  private final Long2ObjectOpenHashMap<NcclProcess> byName = new Long2ObjectOpenHashMap<>();

  private final BitSet hostLengths = new BitSet();

  Processes(Evidence evidence) {
    this.evidence = evidence;
  }

  InternTable<Signature> signatures() {
    return signatures;
  }

  /// The latest process with this id whose host name ends at `hostEnd`. Other output may be glued
  /// to the front of the name.
  @Nullable NcclProcess find(int pid, byte[] bytes, int from, int hostEnd) {
    NcclProcess best = null;
    long key = pid;
    int longest = Math.min(hostEnd - from, hostLengths.length() - 1);
    for (int length = 1; length <= longest; length++) {
      key = extend(key, bytes[hostEnd - length]);
      best = hostLengths.get(length) ? byName.getOrDefault(key, best) : best;
    }
    return best;
  }

  @Nullable NcclProcess find(int pid, String host) {
    byte[] name = host.getBytes(ISO_8859_1);
    return find(pid, name, 0, name.length);
  }

  /// The one process with this id whose host name was torn down to `rest`.
  @Nullable NcclProcess findTorn(int pid, String rest) {
    List<NcclProcess> candidates = byPid.getOrDefault(pid, List.of());
    return candidates.size() == 1 && candidates.getFirst().emitter().host().endsWith(rest)
        ? candidates.getFirst()
        : null;
  }

  /// The one process that has a communicator at this address.
  @Nullable NcclProcess owning(long pointer) {
    List<NcclProcess> owners = byPointer.getOrDefault(pointer, List.of());
    return owners.size() == 1 ? owners.getFirst() : null;
  }

  NcclProcess start(Emitter emitter, int device, Location first) {
    NcclProcess process = new NcclProcess(emitter, device, first, signatures);
    byPid.computeIfAbsent(emitter.pid(), _ -> new ArrayList<>(1)).add(process);
    index(process);
    evidence.processes().add(process);
    return process;
  }

  LoggedCommunicator open(NcclProcess process, long pointer) {
    if (process.handle(pointer) == null) {
      byPointer.computeIfAbsent(pointer, _ -> new ArrayList<>(1)).add(process);
    }
    return process.open(pointer);
  }

  /// Even a process's first line may be torn or glued to other output, so its first few lines vote
  /// on the host's name.
  void vote(NcclProcess process, String host) {
    List<String> votes = spellings.computeIfAbsent(process, _ -> new ArrayList<>());
    if (votes.size() < VOTES) {
      votes.add(host);
      if (Collections.frequency(votes, host)
          > Collections.frequency(votes, process.emitter().host())) {
        byName.remove(key(process.emitter()), process);
        process.rename(host);
        index(process);
      }
    }
  }

  private void index(NcclProcess process) {
    byName.put(key(process.emitter()), process);
    hostLengths.set(process.emitter().host().length());
  }

  private static long key(Emitter emitter) {
    long key = emitter.pid();
    for (int at = emitter.host().length() - 1; at >= 0; at--) {
      key = extend(key, emitter.host().charAt(at));
    }
    return key;
  }

  private static long extend(long key, int letter) {
    return HashCommon.mix(key) + letter;
  }
}
