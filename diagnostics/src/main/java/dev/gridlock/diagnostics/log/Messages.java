package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Recognises single lines that name a fault, or that only look alarming.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class Messages implements LineReader {
  /// A line with `cue` is `type`, if `pattern` is found too. The pattern's groups are its value.
  private record Message(FactType type, String cue, String pattern) {
    Message(FactType type, String cue) {
      this(type, cue, "");
    }
  }

  private static final Pattern QUOTED = Pattern.compile("^\\s*(?:#(?! Out of bounds)|\\++ )");
  private static final String FOLDED = "x across cluster]";
  private static final String WARNED = "^(?!.*NCCL INFO)";
  private static final String ADDRESS = "(?:.*?(?:to|peer) ([\\p{XDigit}.:]+)<)?";

  /// The first that fits wins.
  private static final List<Message> MESSAGES =
      List.of(
          new Message(
              FactType.DUPLICATE_GPU,
              "Duplicate GPU detected",
              "rank (\\d{1,7}) and rank (\\d{1,7})|$"),
          new Message(FactType.DUPLICATE_GPU, "using the same GPU", "Multiple [Rr]anks"),
          new Message(FactType.NO_INTERFACE, "no socket interface found"),
          new Message(FactType.NO_INTERFACE, "Socket : no interface found"),
          new Message(FactType.NO_INTERFACE, "No usable listening interface"),
          new Message(
              FactType.CONNECT_FAILED,
              "onnect to ",
              WARNED + "(?=.*(?:> failed|> returned))" + ADDRESS),
          new Message(FactType.CONNECT_FAILED, "Connect: connect returned", WARNED),
          new Message(FactType.CONNECT_FAILED, "Call to connect", WARNED),
          new Message(
              FactType.RDMA_RETRIES,
              "Got completion",
              "^(?=.*(?:error |status=(?:\\w+\\()?)12\\b)" + ADDRESS),
          new Message(
              FactType.RDMA_RETRIES,
              "ibv_modify_qp failed",
              WARNED + ".*(?:timed out|unreachable|No route|No data|No such device)"),
          new Message(
              FactType.MEMLOCK,
              "Cannot allocate memory",
              "ibv_(?:reg|create)_|Unable to register memory"),
          new Message(
              FactType.MEMLOCK, "Call to ibv_", "ibv_(?:reg_mr|create_cq|create_qp) failed\\s*$"),
          new Message(
              FactType.SHM_FULL,
              "posix_fallocate failed",
              "NCCL WARN|^\\s*(?:Call to )?posix_fallocate"),
          new Message(FactType.SHM_FULL, "failed to extend /dev/shm"),
          new Message(FactType.SHM_FULL, "while creating shared memory segment"),
          new Message(FactType.NVLS_FAILED, "Failed to bind NVLink SHARP", WARNED),
          new Message(FactType.NVLS_FAILED, "nvls.cc", "NCCL WARN Cuda failure(?!.*out of memory)"),
          new Message(FactType.MNNVL_FAILED, "is available but not ", WARNED + ".*MNNVL"),
          new Message(FactType.PEERMEM_MISSING, "neither nv_peer_mem"),
          new Message(FactType.NVSHMEM_FAILED, "building transport map failed"),
          new Message(FactType.NVSHMEM_FAILED, "nvshmem initialization failed"),
          new Message(FactType.TEAMS_EXHAUSTED, "No more teams available", "max = (\\d+)|$"),
          new Message(FactType.TEAMS_EXHAUSTED, "allocate enough duplicate teams"),
          new Message(
              FactType.GPU_ERROR,
              "uncorrectable ",
              "uncorrectable (ECC|NVLink) error (?:encountered|detected during)"),
          new Message(
              FactType.VERSIONS_DIFFER,
              "Mismatched NCCL version",
              "rank (\\d{1,7}) version (\\d+) rank (\\d{1,7}) version (\\d+)|$"),
          new Message(FactType.BOOTSTRAP_GARBLED, "Message truncated", "bootstrap\\.cc"),
          new Message(FactType.TRUNCATED, "essage truncated", WARNED),
          new Message(FactType.TRUNCATED, "collective mismatch error"),
          new Message(FactType.BOOTSTRAP_GARBLED, " is neither", "family \\d+ is neither"),
          new Message(
              FactType.FINGERPRINT,
              "Detected mismatch between collectives",
              "Rank (\\d{1,7}) is running[^(]*\\((?:SequenceNumber=\\d+, )?(OpType=\\w+(?:, TensorShape=\\[[^]]*])?(?:, TensorDtypes=\\w+)?)|$"),
          new Message(
              FactType.NO_UNIQUE_ID,
              "retrieving ncclUniqueId from",
              "\\[(\\d{1,7})] is setting up"),
          new Message(
              FactType.ABSENT,
              "failed to pass monitoredBarrier",
              "\\[Rank 0]: Ranks? ([\\d, ]{1,400}) failed"),
          new Message(FactType.JOB_SIZE, " clients joined", "\\d+/(\\d{1,7}) clients"),
          new Message(FactType.TIMEOUT, "wait timeout after "),
          new Message(FactType.TRUNCATED, "op.preamble.length <= op.nbytes"),
          new Message(FactType.WATCHDOG_STUCK, "watchdog got stuck"),
          new Message(FactType.TIMEOUT, "Timed out waiting", "gloo|for (?:recv|send) operation"),
          new Message(
              FactType.PEER_LOST, "Connection closed by ", WARNED + ".*by (?:remote )?peer"),
          new Message(
              FactType.PEER_LOST, "Connection reset by peer", WARNED + ".*(?:NCCL|gloo|c10d)"),
          new Message(FactType.PEER_LOST, "remote process exited or"),
          new Message(FactType.TIMEOUT, "raised from checkTimeout"),
          new Message(FactType.WATCHDOG_ABORTED, "taking the entire process down"),
          new Message(FactType.FINISHED, "Out of bounds values : 0 OK"),
          new Message(FactType.WRONG_RESULTS, "Out of bounds values : ", "FAILED"),
          new Message(FactType.CANCELLED, " CANCELLED AT ", "DUE TO (TIME LIMIT)"),
          new Message(FactType.CANCELLED, "job killed: walltime"),
          new Message(FactType.CANCELLED, "TERM_RUNLIMIT"),
          new Message(FactType.CANCELLED, "time limit for job execution has been reached"),
          new Message(FactType.CANCELLED, "KeyboardInterrupt"),
          new Message(FactType.LAUNCHED, "Setting OMP_NUM_THREADS environment variable for each"),
          new Message(FactType.RESTART, "will restart worker group"),
          new Message(FactType.ACS, "ACSCtl:", "SrcValid\\+"),
          new Message(FactType.NVLINK, "GPU1\t", "^GPU1\t *(?:(NV)\\d|PIX|PXB|PHB|NODE|SYS)"),
          new Message(FactType.NVLINK, "GPU1  ", "^GPU1 +(?:(NV)\\d|PIX|PXB|PHB|NODE|SYS)"),
          new Message(FactType.ERROR, "Test NCCL failure"),
          new Message(FactType.ERROR, "Test CUDA failure"),
          new Message(FactType.ERROR, "NCCL error in:"),
          new Message(FactType.ERROR, "NVSHMEM Error"),
          new Message(FactType.ERROR, ": non-zero status: "));

  /// A cue, and why its line is no cause for alarm.
  private static final List<Map.Entry<String, String>> HARMLESS =
      List.of(
          Map.entry("Failed to open libibverbs", "NCCL found no RDMA library and uses sockets"),
          Map.entry("NET/IB : No device found", "there is no RDMA device, so NCCL uses sockets"),
          Map.entry("Failed to initialize NET plugin", "NCCL goes on to the next network"),
          Map.entry("libnccl-net", "the network plugin is optional"),
          Map.entry("dlvsym failed on mlx5dv", "the driver lacks an optional feature"),
          Map.entry("Failed to bind NVLink SHARP", "NCCL goes on without NVLink SHARP"),
          Map.entry("Connection closed by localRank", "it is part of a normal shutdown"),
          Map.entry("Got async event", "an RDMA event that is only reported"),
          Map.entry("Got non-fatal async event", "an RDMA event that is only reported"));

  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private final FactSink facts;
  private final Set<String> excused = new HashSet<>();

  Messages(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    List<String> cues = new ArrayList<>(List.of(" NCCL WARN ", FOLDED));
    MESSAGES.forEach(message -> cues.add(message.cue()));
    HARMLESS.forEach(harmless -> cues.add(harmless.getKey()));
    return cues;
  }

  @Override
  public void read(Line line) {
    // A script that is traced or printed only quotes messages.
    if (line.find(QUOTED) != null) {
      return;
    }
    if (line.whole().contains(FOLDED)) {
      facts.add(FactType.LINES_FOLDED, "", Emitter.NOBODY, line);
    }
    for (Message message : MESSAGES) {
      if (line.text().contains(message.cue())
          && line.find(PATTERNS.computeIfAbsent(message.pattern(), Pattern::compile))
              instanceof Matcher match) {
        StringJoiner value = new StringJoiner(" ");
        IntStream.rangeClosed(1, match.groupCount())
            .mapToObj(match::group)
            .filter(Objects::nonNull)
            .forEach(value::add);
        facts.add(message.type(), value.toString(), line);
        return;
      }
    }
    for (Map.Entry<String, String> harmless : HARMLESS) {
      if (line.text().contains(harmless.getKey())) {
        if (excused.add(harmless.getKey())) {
          facts.add(
              Fact.of(
                  FactType.HARMLESS,
                  harmless.getValue(),
                  Emitter.NOBODY.withChannel(harmless.getKey()),
                  line.at()));
        }
        return;
      }
    }
    int warning = line.text().indexOf(" NCCL WARN ");
    if (warning >= 0) {
      facts.add(
          FactType.ERROR, line.text().substring(warning + " NCCL WARN ".length()).strip(), line);
    }
  }
}
