package dev.gridlock.simulator.traffic;

/// What one match asks of the hardware.
///
/// @param domains how many nodes or NVLink cliques it spans
/// @param together the most members in one of those
/// @param linkSeconds the time that the busiest GPU's links would need at their nominal rate
/// @param networkSeconds the same for the busiest node's share of its NICs
record Load(
    Algorithm algorithm,
    int members,
    int domains,
    int together,
    double linkSeconds,
    double networkSeconds) {}
