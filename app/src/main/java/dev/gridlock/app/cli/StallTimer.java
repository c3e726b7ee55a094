package dev.gridlock.app.cli;

import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.runtime.capture.CapturedJob;
import dev.gridlock.runtime.capture.MainThreads;
import dev.gridlock.runtime.capture.MainThreads.Activity;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Measures for how long a captured job has made no call, and which ranks have worked meanwhile.
final class StallTimer {
  /// Stands for a process whose rank is not known.
  static final int UNKNOWN_RANK = -1;

  private static final long LOADING_PAGES = 256;

  private final CapturedJob job;
  private final Path folder;
  private final Duration timeout;
  private final MainThreads threads = new MainThreads();
  private final Map<Integer, Duration> lastWork = new HashMap<>();
  private final Map<Long, Duration> lastAwake = new HashMap<>();
  private CaptureFolder.Pulse pulse;
  private List<Activity> ranks = List.of();
  private Duration now = Duration.ZERO;
  private Duration lastCall = Duration.ZERO;
  private long printed;
  private long loaded;

  StallTimer(CapturedJob job, Path folder, Duration timeout) {
    this.job = job;
    this.folder = folder;
    this.timeout = timeout;
    pulse = CaptureFolder.pulse(folder);
  }

  /// Returns whether a call has begun or ended since the last look.
  ///
  /// @param waited the pause since then. The clock would also count a time of suspension.
  boolean look(Duration waited) {
    now = now.plus(waited);
    CaptureFolder.Pulse before = pulse;
    pulse = CaptureFolder.pulse(folder);
    boolean called = pulse.progress() != before.progress();
    lastCall = called ? now : lastCall;
    noteWork(before);
    return called;
  }

  private void noteWork(CaptureFolder.Pulse before) {
    List<Activity> all = threads.look(job.processes(), recorded());
    Map<Long, Activity> local =
        all.stream().collect(Collectors.toMap(Activity::pid, activity -> activity));
    ranks =
        all.stream().anyMatch(Activity::rank) ? all.stream().filter(Activity::rank).toList() : all;
    // Of another host, only the output can be seen, and not whose it is.
    long output = job.outputBytes();
    boolean remoteWork =
        output != printed || all.stream().anyMatch(each -> each.remote() && each.working());
    printed = output;

    for (CaptureHeader header : pulse.headers()) {
      Activity activity = job.isOnHost(header.host()) ? local.get((long) header.pid()) : null;
      boolean gone =
          header.has(CaptureHeader.Trait.EXITED)
              || (job.isOnHost(header.host()) && before.headers().contains(header));
      if (!header.isWaiting() && (activity != null ? activity.working() : remoteWork && !gone)) {
        lastWork.put(Math.max(header.rank(), UNKNOWN_RANK), now);
      }
    }
    Set<Long> recorded = recorded();
    for (Activity rank : ranks) {
      boolean working = rank.remote() ? remoteWork && !pulse.waiting() : rank.working();
      if (working && !recorded.contains(rank.pid())) {
        lastWork.put(UNKNOWN_RANK, now);
      }
      if (rank.awake()) {
        lastAwake.put(rank.pid(), now);
      }
    }
    // A program can take minutes to map and touch its libraries, without a call or a word.
    long resident = pulse.headers().isEmpty() ? job.residentPages() : 0;
    if (resident > loaded + LOADING_PAGES) {
      loaded = resident;
      lastWork.put(UNKNOWN_RANK, now);
    }
    lastAwake.values().removeIf(time -> !isRecent(time));
    lastWork.values().removeIf(time -> !isRecent(time));
  }

  private boolean isRecent(Duration time) {
    return now.minus(time).compareTo(timeout) < 0;
  }

  /// Whether no call has begun or ended for the timeout.
  boolean isStalled() {
    return !isRecent(lastCall);
  }

  /// The ranks whose main thread has read or written within the timeout, outside any call.
  Set<Integer> working() {
    return lastWork.keySet();
  }

  /// Whether calls may be ending unseen: none is recorded, and no rank has slept through the
  /// timeout.
  boolean mayRunUnseen() {
    return pulse.headers().isEmpty()
        && ranks.stream().allMatch(rank -> lastAwake.containsKey(rank.pid()));
  }

  /// The process ids in the capture files of this host.
  Set<Long> recorded() {
    return pulse.headers().stream()
        .filter(header -> job.isOnHost(header.host()))
        .map(header -> (long) header.pid())
        .collect(Collectors.toSet());
  }
}
