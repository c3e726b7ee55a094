package dev.gridlock.runtime.work;

import dev.gridlock.runtime.data.DataCheck;

/// A call has completed.
///
/// @param rounds how often a benchmark repeated it while timing, or 0
/// @param nanos how long those rounds took together
public record CallResult(int call, DataCheck check, int rounds, long nanos) {}
