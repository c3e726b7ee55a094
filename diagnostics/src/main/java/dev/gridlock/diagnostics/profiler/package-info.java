/// Readers for PyTorch's profiler and NCCL Inspector, and the join of their files into a profile.
@NullMarked
package dev.gridlock.diagnostics.profiler;

import org.jspecify.annotations.NullMarked;
