package dev.gridlock.simulator.scenario.syntax;

import dev.gridlock.simulator.trace.Location;

/// Stops the lexer, parser or compiler at a mistake. `Scenario.compile` formats it for the user.
public final class CompileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Location location;
  private final String problem;
  private final String help;

  public CompileException(Location location, String problem) {
    this(location, problem, "");
  }

  public CompileException(Location location, String problem, String help) {
    super(problem);
    this.location = location;
    this.problem = problem;
    this.help = help;
  }

  public Location location() {
    return location;
  }

  public String problem() {
    return problem;
  }

  public String help() {
    return help;
  }
}
