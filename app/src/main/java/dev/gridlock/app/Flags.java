package dev.gridlock.app;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.DryRun;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/// Spells a setup as command-line options.
public final class Flags {
  private Flags() {}

  /// The options that turn `from` into `to`.
  public static String between(Setup from, Setup to) {
    Layout before = from.layout();
    Layout after = to.layout();
    StringJoiner flags = new StringJoiner(" ");
    add(flags, "--grid ", before.grid(), after.grid());
    add(flags, "--gpus-per-node ", before.gpusPerNode(), after.gpusPerNode());
    add(flags, "--order ", Words.label(before.mesh().order()), Words.label(after.mesh().order()));
    add(flags, "--placement ", Words.label(before.placement()), Words.label(after.placement()));
    add(flags, "--clique ", before.clique(), after.clique());
    add(
        flags,
        "--hosts ",
        String.valueOf(before.hosts()),
        String.valueOf(Objects.requireNonNullElse(after.hosts(), String.valueOf(before.hosts()))));
    to.parameters()
        .forEach(
            (name, value) ->
                add(flags, "--set ", name + "=" + from.parameters().get(name), name + "=" + value));
    to.faults().stream()
        .filter(fault -> !from.faults().contains(fault))
        .forEach(fault -> flags.add("--fault " + fault));
    return flags.toString();
  }

  private static void add(StringJoiner flags, String option, Object before, Object after) {
    if (!before.equals(after)) {
      flags.add(option + quoted(after.toString()));
    }
  }

  /// The options and the command of a dry run.
  public static String of(DryRun run) {
    Layout layout = run.layout();
    StringJoiner flags = new StringJoiner(" ");
    flags.add("--grid " + layout.grid()).add("--gpus-per-node " + layout.gpusPerNode());
    add(flags, "--order ", "row", Words.label(layout.mesh().order()));
    add(flags, "--placement ", "block", Words.label(layout.placement()));
    run.parameters().forEach((name, value) -> flags.add("--set " + quoted(name + "=" + value)));
    return flags + " -- " + command(run.command());
  }

  /// A command line that is safe to paste into a shell.
  public static String command(List<String> words) {
    return String.join(" ", words.stream().map(Flags::quoted).toList());
  }

  /// Safe to paste into a shell.
  public static String quoted(String word) {
    return word.matches("[\\w./,=:+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
