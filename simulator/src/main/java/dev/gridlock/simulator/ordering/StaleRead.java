package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.report.Candidate;

/// A finding of stale data, with the write and the read that it tells of.
public record StaleRead(Candidate candidate, int write, int read) {}
