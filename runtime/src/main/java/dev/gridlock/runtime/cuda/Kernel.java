package dev.gridlock.runtime.cuda;

import dev.gridlock.simulator.Words;
import java.util.Optional;
import jcuda.driver.CUdevice_attribute;

/// The kernel of `collectives.cu`, loaded on one GPU.
final class Kernel implements AutoCloseable {
  // As in collectives.cu.
  private static final int WARPS = 9;
  private static final int THREADS = WARPS * 32;
  private static final int BLOCKS_PER_MULTIPROCESSOR = 3;

  private final LoadedKernel code;
  private final PinnedMemory doorbell;
  private final int blocks;

  Kernel(Gpu gpu) {
    code = new LoadedKernel(gpu, "collectives");
    blocks =
        Math.min(code.residentBlocks(THREADS), BLOCKS_PER_MULTIPROCESSOR) * multiprocessors(gpu);
    doorbell = new PinnedMemory(gpu, Integer.BYTES);
  }

  /// Why the kernel cannot serve that many streams on this GPU.
  static Optional<String> refusal(Gpu gpu, int streams) {
    int major = gpu.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = gpu.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (major * 10 + minor < 75) {
      return Optional.of(
          "the %s has compute capability %d.%d, and 7.5 is needed"
              .formatted(gpu.name(), major, minor));
    }
    // The third block of each multiprocessor is kept for moving data, and one warp for the timer.
    int capacity = multiprocessors(gpu) * (BLOCKS_PER_MULTIPROCESSOR - 1) * WARPS - 1;
    return streams <= capacity
        ? Optional.empty()
        : Optional.of(
            "the %s can keep %s waiting at once, and this run needs %s"
                .formatted(gpu.name(), Words.count(capacity, "stream"), Words.number(streams)));
  }

  static int multiprocessors(Gpu gpu) {
    return gpu.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  long doorbellAddress() {
    return doorbell.address();
  }

  /// While the doorbell is set, the kernel ends instead of waiting.
  void ring(boolean ringing) {
    doorbell.bytes().putInt(0, ringing ? 1 : 0);
  }

  /// Runs until a match is over, the doorbell is set, or the time slice ends.
  void run(DeviceBuffer controlBlock) {
    code.run(blocks, THREADS, controlBlock);
  }

  @Override
  public void close() {
    doorbell.close();
    code.close();
  }
}
