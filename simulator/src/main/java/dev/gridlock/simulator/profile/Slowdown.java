package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.RootCause;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;

/// A finding about a job's speed, and the step that a replay gives without it.
public record Slowdown(
    Cause cause,
    Confidence confidence,
    String summary,
    RankList culprits,
    List<String> culpritHosts,
    RankList victims,
    List<Citation> evidence,
    List<String> explanation,
    String fix,
    double stepSecondsWithout)
    implements RootCause {}
