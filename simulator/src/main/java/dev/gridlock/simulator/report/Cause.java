package dev.gridlock.simulator.report;

import dev.gridlock.simulator.Words;

/// The stable code of a finding. `gridlock explain` has a page for each.
public enum Cause {
  MISSING_PARTICIPANT,
  STALLED_RANK,
  DEAD_RANK,
  COLLECTIVE_MISMATCH,
  WAIT_CYCLE,
  ENV_MISMATCH,
  VERSION_MISMATCH,
  TRANSPORT_MISMATCH,
  WRONG_INTERFACE,
  RDMA_UNREACHABLE,
  P2P_BLOCKED,
  NVLS_SETUP,
  PEERMEM_MISSING,
  MEMLOCK_LIMIT,
  SHM_TOO_SMALL,
  TEAM_EXHAUSTION,
  DUPLICATE_GPU,
  ISOLATED_RANKS,
  GPU_FAULT,
  PLATFORM_DEFECT,
  STALE_READ,
  SLOW_COMPUTE,
  SLOW_HOST,
  SLOW_LINK,
  IMBALANCE,
  UNEXPLAINED;

  @Override
  public String toString() {
    return Words.label(this);
  }
}
