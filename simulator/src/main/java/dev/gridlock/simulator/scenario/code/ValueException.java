package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.scenario.syntax.CompileException;
import dev.gridlock.simulator.trace.Location;

/// An operation that cannot be done. Whoever runs the instruction adds its location.
public final class ValueException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String problem;
  private final String help;

  public ValueException(String problem) {
    this(problem, "");
  }

  public ValueException(String problem, String help) {
    // No stack trace: planning ahead ends in one of these on every rank.
    super(problem, null, false, false);
    this.problem = problem;
    this.help = help;
  }

  public String problem() {
    return problem;
  }

  /// What to do about it, or empty.
  public String help() {
    return help;
  }

  CompileException at(Location location) {
    return new CompileException(location, problem, help);
  }
}
