package dev.gridlock.runtime.capture;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// The registers and stacks of a process's threads, copied without disturbing it.
///
/// A debugger stops every thread, which makes `epoll_wait`, `sigtimedwait`, a socket with a timeout
/// and others fail with EINTR. Here a sleeping thread is stopped only in a call that the kernel
/// resumes unnoticed. Of any other, `/proc` tells where its stack begins.
final class ProcessImage {
  static final int PAGE = 4096;
  private static final int MAX_THREADS = 64;
  private static final int MAX_STACK_BYTES = 1 << 20;
  private static final int LOOKS = 5;

  /// On x86-64: poll, select, pause, nanosleep, wait4, flock, futex, restart_syscall,
  /// clock_nanosleep, waitid, pselect6 and ppoll.
  private static final Set<String> RESUMED =
      Set.of("7", "23", "34", "35", "61", "73", "202", "219", "230", "247", "270", "271");

  /// A line of `/proc/PID/maps`.
  record Mapping(long start, long end, boolean executable, long offset, String path) {
    boolean isFile() {
      return path.startsWith("/") && !path.startsWith("/dev/");
    }
  }

  record Memory(long address, ByteBuffer bytes) {}

  @SuppressWarnings("ArrayRecordComponent") // They are never compared.
  record ThreadImage(int id, long[] registers, Memory stack) {}

  private final long pid;
  private final NavigableMap<Long, Mapping> mappings = new TreeMap<>(Long::compareUnsigned);
  private final List<ThreadImage> threads = new ArrayList<>();
  private final NavigableMap<Long, Memory> headers = new TreeMap<>();

  /// @throws IOException if the process has gone, or may not be read
  ProcessImage(long pid) throws IOException {
    this.pid = pid;
    try (FileChannel memory = FileChannel.open(Path.of("/proc/" + pid + "/mem"))) {
      Proc.text(pid + "/maps")
          .lines()
          .map(ProcessImage::mapping)
          .forEach(each -> mappings.put(each.start(), each));
      Folders.list(Path.of("/proc/" + pid + "/task")).stream()
          .map(File::getName)
          .map(Integer::valueOf)
          .sorted(Comparator.comparing((Integer id) -> id != pid).thenComparing(id -> id))
          .limit(MAX_THREADS)
          .forEach(id -> copy(id, memory).ifPresent(threads::add));
      threads.forEach(thread -> copyHeaders(thread, memory));
    }
  }

  private static Mapping mapping(String line) {
    String[] fields = line.split(" +", 6);
    String[] range = fields[0].split("-", 2);
    return new Mapping(
        Long.parseUnsignedLong(range[0], 16),
        Long.parseUnsignedLong(range[1], 16),
        fields[1].contains("x"),
        Long.parseUnsignedLong(fields[2], 16),
        fields.length > 5 ? fields[5] : "");
  }

  private Optional<ThreadImage> copy(int id, FileChannel memory) {
    String task = pid + "/task/" + id;
    String[] call = {"running"};
    // A thread that is found running every time is hardly in the middle of a long write.
    for (int look = 0; look < LOOKS && call[0].equals("running"); look++) {
      LockSupport.parkNanos(look == 0 ? 0 : 1_000_000);
      call = Proc.text(task + "/syscall").strip().split(" ", -1);
    }
    if (call[0].equals("running") || (RESUMED.contains(call[0]) && Proc.state(task) == 'S')) {
      Optional<ThreadImage> stopped =
          Ptrace.whileStopped(id, registers -> thread(id, registers, memory));
      if (stopped.isPresent()) {
        return stopped;
      }
    }
    if (call.length < 3) {
      return Optional.empty();
    }
    long[] registers = new long[Ptrace.REGISTERS];
    registers[Ptrace.SP] = Long.parseUnsignedLong(call[call.length - 2].substring(2), 16);
    registers[Ptrace.IP] = Long.parseUnsignedLong(call[call.length - 1].substring(2), 16);
    return Optional.of(thread(id, registers, memory));
  }

  private ThreadImage thread(int id, long[] registers, FileChannel memory) {
    long start = registers[Ptrace.SP] & -PAGE;
    Mapping stack = at(start);
    return new ThreadImage(
        id,
        registers,
        read(memory, start, stack == null ? 0 : Math.min(MAX_STACK_BYTES, stack.end() - start)));
  }

  /// An unwinder knows a library by its first page. Only those that the stack points into matter.
  private void copyHeaders(ThreadImage thread, FileChannel memory) {
    copyHeader(thread.registers()[Ptrace.IP], memory);
    ByteBuffer stack = thread.stack().bytes();
    for (int at = 0; at + Long.BYTES <= stack.limit(); at += Long.BYTES) {
      copyHeader(stack.getLong(at), memory);
    }
  }

  private void copyHeader(long address, FileChannel memory) {
    Mapping code = at(address);
    if (code == null || !code.executable() || !(code.isFile() || code.path().equals("[vdso]"))) {
      return;
    }
    mappings.headMap(code.start(), true).reversed().values().stream()
        .filter(each -> each.offset() == 0 && each.path().equals(code.path()))
        .findFirst()
        .ifPresent(
            first ->
                headers.computeIfAbsent(
                    first.start(),
                    start -> read(memory, start, first.isFile() ? PAGE : first.end() - start)));
  }

  private static Memory read(FileChannel memory, long address, long length) {
    ByteBuffer bytes = ByteBuffer.allocate((int) length).order(ByteOrder.LITTLE_ENDIAN);
    try {
      memory.read(bytes, Math.max(0, address));
    } catch (IOException _) {
      // It has just been unmapped.
    }
    return new Memory(address, bytes.flip());
  }

  @Nullable Mapping at(long address) {
    Map.Entry<Long, Mapping> below = mappings.floorEntry(address);
    return below != null && Long.compareUnsigned(address, below.getValue().end()) < 0
        ? below.getValue()
        : null;
  }

  long pid() {
    return pid;
  }

  /// The main thread first.
  List<ThreadImage> threads() {
    return threads;
  }

  List<Mapping> mappings() {
    return List.copyOf(mappings.values());
  }

  /// The start of each program or library that a thread may stand in.
  List<Memory> headers() {
    return List.copyOf(headers.values());
  }

  /// The first mapping of each of those that is a file.
  List<Mapping> libraries() {
    return headers.keySet().stream().map(mappings::get).filter(Mapping::isFile).toList();
  }

  /// A mapped file as this process can open it, which differs if the other is in a container.
  String visible(String path) {
    return Proc.link(pid + "/ns/mnt").equals(Proc.link("self/ns/mnt"))
        ? path
        : "/proc/" + pid + "/root" + path;
  }
}
