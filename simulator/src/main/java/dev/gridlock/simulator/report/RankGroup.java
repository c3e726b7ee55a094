package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import org.jspecify.annotations.Nullable;

/// Ranks that stand at the same place.
///
/// @param operation what they are blocked in, or null
/// @param communicator the name of that call's communicator, or empty
/// @param where the frame that made the call, or null
public record RankGroup(
    RankList ranks,
    RankState state,
    @Nullable Operation operation,
    String communicator,
    @Nullable CallSite where) {}
