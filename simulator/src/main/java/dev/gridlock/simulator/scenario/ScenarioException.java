package dev.gridlock.simulator.scenario;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.trace.Location;

/// A mistake in a scenario, with its place. The message shows the line and a caret.
public sealed class ScenarioException extends InputException {
  /// The scenario has said, by `reject`, that it is not meant for this layout.
  public static final class Rejection extends ScenarioException {
    private static final long serialVersionUID = 1L;

    public Rejection(Location location, String reason) {
      super(
          location,
          "the scenario rejects this layout" + (reason.isEmpty() ? "" : ": " + reason),
          "");
    }
  }

  private static final long serialVersionUID = 1L;

  private final transient Location location;
  private final String problem;
  private final String help;

  public ScenarioException(Location location, String problem, String help) {
    super(describe(location, problem, help));
    this.location = location;
    this.problem = problem;
    this.help = help;
  }

  private static String describe(Location at, String problem, String help) {
    String margin = " ".repeat(Integer.toString(at.line()).length());
    Location shown = at.clipped(100);
    return problem
        + "\n"
        + margin
        + "--> "
        + at
        + ":"
        + at.column()
        + "\n"
        + margin
        + " |\n"
        + at.line()
        + " | "
        + shown.excerpt()
        + "\n"
        + margin
        + " | "
        + shown.underline('^')
        + (help.isEmpty() ? "" : "\n" + margin + " = help: " + help);
  }

  public Location location() {
    return location;
  }

  public String problem() {
    return problem;
  }

  /// What to do about it, or empty.
  public String help() {
    return help;
  }
}
