package dev.gridlock.app.cli;

import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.report.Verdict;

/// The exit statuses that scripts rely on.
final class ExitStatus {
  static final int HEALTHY = 0;
  static final int FAULT = 1;
  static final int BAD_INPUT = 2;
  static final int INCONCLUSIVE = 3;

  private ExitStatus() {}

  static int of(ProfileReport.Verdict verdict) {
    return switch (verdict) {
      case BALANCED -> HEALTHY;
      case SLOW -> FAULT;
      case INCONCLUSIVE -> INCONCLUSIVE;
    };
  }

  static int of(Verdict verdict) {
    return switch (verdict) {
      case HEALTHY -> HEALTHY;
      case HANG, FAILURE -> FAULT;
      case INCONCLUSIVE -> INCONCLUSIVE;
    };
  }
}
