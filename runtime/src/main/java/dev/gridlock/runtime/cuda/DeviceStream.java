package dev.gridlock.runtime.cuda;

import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/// A CUDA stream that neither waits for the default stream nor holds it up.
public final class DeviceStream implements AutoCloseable {
  private static final class NativeStream extends CUstream {
    long address() {
      return getNativePointer();
    }
  }

  private final Gpu gpu;
  private final NativeStream handle = new NativeStream();

  public DeviceStream(Gpu gpu) {
    this.gpu = gpu;
    gpu.call(() -> JCudaDriver.cuStreamCreate(handle, CUstream_flags.CU_STREAM_NON_BLOCKING));
  }

  CUstream handle() {
    return handle;
  }

  /// The `cudaStream_t`.
  public long address() {
    return handle.address();
  }

  /// Queues a copy.
  public void copy(DeviceBuffer from, DeviceBuffer to) {
    gpu.call(() -> JCudaDriver.cuMemcpyDtoDAsync(to.pointer, from.pointer, from.bytes, handle));
  }

  /// Records an event at the end of what has been queued so far.
  public Event recordEvent() {
    return new Event();
  }

  public void synchronize() {
    gpu.call(() -> JCudaDriver.cuStreamSynchronize(handle));
  }

  @Override
  public void close() {
    gpu.call(() -> JCudaDriver.cuStreamDestroy(handle));
  }

  /// A CUDA event.
  public final class Event implements AutoCloseable {
    private final CUevent event = new CUevent();

    private Event() {
      gpu.call(() -> JCudaDriver.cuEventCreate(event, CUevent_flags.CU_EVENT_DEFAULT));
      gpu.call(() -> JCudaDriver.cuEventRecord(event, handle));
    }

    public boolean isReached() {
      int result = gpu.attempt(() -> JCudaDriver.cuEventQuery(event));
      if (result == CUresult.CUDA_ERROR_NOT_READY) {
        return false;
      }
      Driver.check(result);
      return true;
    }

    /// The time on the GPU between two completed events.
    public long nanosSince(Event earlier) {
      float[] millis = {0};
      gpu.call(() -> JCudaDriver.cuEventElapsedTime(millis, earlier.event, event));
      return Math.round(millis[0] * 1e6);
    }

    @Override
    public void close() {
      gpu.call(() -> JCudaDriver.cuEventDestroy(event));
    }
  }
}
