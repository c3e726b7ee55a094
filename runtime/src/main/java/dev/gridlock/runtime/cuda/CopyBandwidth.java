package dev.gridlock.runtime.cuda;

import java.util.Random;

/// What the first GPU's memory can do, as the yardstick for our kernel.
public final class CopyBandwidth {
  private static final int COPIES = 20;

  private CopyBandwidth() {}

  /// The driver's own copy of up to 1 GiB, in GB/s read plus written. Smaller copies are slower.
  public static double measure() {
    Gpu gpu = Driver.gpus().getFirst();
    long bytes = Math.min(1L << 30, Long.highestOneBit(gpu.memoryBytes() / 16));
    try (DeviceMemory memory = new DeviceMemory(gpu, 1);
        DeviceStream stream = new DeviceStream(gpu)) {
      DeviceBuffer from = memory.allocate(bytes);
      DeviceBuffer to = memory.allocate(bytes);
      // Zeros can move faster than real data.
      byte[] noise = new byte[1 << 20];
      new Random(0).nextBytes(noise);
      for (long offset = 0; offset < bytes; offset += noise.length) {
        from.write(offset, noise, noise.length);
      }
      stream.copy(from, to);
      try (DeviceStream.Event start = stream.recordEvent()) {
        for (int copy = 0; copy < COPIES; copy++) {
          stream.copy(from, to);
        }
        try (DeviceStream.Event end = stream.recordEvent()) {
          stream.synchronize();
          return 2.0 * bytes * COPIES / end.nanosSince(start);
        }
      }
    }
  }
}
