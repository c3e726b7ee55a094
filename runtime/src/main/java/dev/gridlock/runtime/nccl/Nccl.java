package dev.gridlock.runtime.nccl;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gridlock.simulator.InputException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/// The functions of `nccl.h`. Handles and addresses are plain numbers here. NCCL keeps groups for
/// each thread, so one thread makes all calls.
final class Nccl {
  private static final MemoryLayout UNIQUE_ID =
      MemoryLayout.structLayout(MemoryLayout.sequenceLayout(128, JAVA_BYTE));

  private final SymbolLookup library;
  private final Map<String, NativeFunction> functions = new HashMap<>();

  Nccl(SymbolLookup library) {
    this.library = library;
  }

  /// "2.28.3".
  String version() {
    long code = result(out -> call("ncclGetVersion", out));
    // Before 2.9, the minor version had one digit.
    return code < 20_000
        ? code / 1000 + "." + code / 100 % 10 + "." + code % 100
        : code / 10_000 + "." + code / 100 % 100 + "." + code % 100;
  }

  byte[] uniqueId() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment id = arena.allocate(UNIQUE_ID);
      call("ncclGetUniqueId", id.address());
      return id.toArray(JAVA_BYTE);
    }
  }

  long initRank(byte[] id, int size, int rank) {
    return result(out -> call("ncclCommInitRank", out, size, MemorySegment.ofArray(id), rank));
  }

  long split(long parent, int color, int key) {
    if (library.find("ncclCommSplit").isEmpty()) {
      throw new InputException(
          "NCCL " + version() + " cannot split a communicator; that needs 2.18");
    }
    return result(out -> call("ncclCommSplit", parent, color, key, out, 0L));
  }

  /// Calls a function that returns an `ncclResult_t`. Pass `int` and enums as [Integer], pointers
  /// and `size_t` as [Long], and an `ncclUniqueId` as a segment.
  void call(String name, Object... arguments) {
    int result =
        (Integer) functions.computeIfAbsent(name, _ -> connection(name, arguments)).call(arguments);
    if (result != 0) {
      String detail =
          library.find("ncclGetLastError").isEmpty() ? "" : text("ncclGetLastError", JAVA_LONG, 0L);
      throw new NcclException(
          name
              + ": "
              + text("ncclGetErrorString", JAVA_INT, result)
              + (detail.isBlank() ? "" : " (" + detail.strip() + ")"));
    }
  }

  private NativeFunction connection(String name, Object[] arguments) {
    MemoryLayout[] layouts = new MemoryLayout[arguments.length];
    Arrays.setAll(
        layouts,
        i ->
            switch (arguments[i]) {
              case Integer _ -> JAVA_INT;
              case Long _ -> JAVA_LONG;
              default -> UNIQUE_ID;
            });
    return new NativeFunction(library, name, FunctionDescriptor.of(JAVA_INT, layouts));
  }

  private String text(String name, MemoryLayout layout, Object argument) {
    Object pointer =
        new NativeFunction(library, name, FunctionDescriptor.of(ADDRESS, layout)).call(argument);
    return ((MemorySegment) pointer).reinterpret(Long.MAX_VALUE).getString(0);
  }

  /// What a function writes to the address that it is given.
  private static long result(LongConsumer function) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      function.accept(out.address());
      return out.get(JAVA_LONG, 0);
    }
  }
}
