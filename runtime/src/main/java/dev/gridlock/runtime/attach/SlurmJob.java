package dev.gridlock.runtime.attach;

import dev.gridlock.simulator.InputException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A job that Slurm is running.
///
/// @param id its own number, which for a task of an array is not the one that users see
/// @param step empty for whichever has ranks
/// @param nodes as Slurm abbreviates them
public record SlurmJob(String id, String step, String nodes) {
  static final String ID = "SLURM_JOB_ID";
  static final String STEP = "SLURM_STEP_ID";
  private static final Pattern NAME =
      Pattern.compile("(\\d{1,10}(?:[_+]\\d{1,10})?)(?:\\.(\\d{1,10}))?");

  /// The job of a name such as `4711`, `4711_3` or `4711.0`.
  ///
  /// @throws InputException unless it is the user's own, and runs
  public static SlurmJob named(String name) {
    Matcher parts = NAME.matcher(name.strip());
    if (!parts.matches()) {
      throw new InputException(
          "--job takes the number of a Slurm job, such as 4711, or of its step, such as 4711.0");
    }
    List<String> rows =
        RemoteHosts.ask("squeue", "--noheader", "--jobs=" + parts.group(1), "--format=%A|%T|%u|%N")
            .lines()
            .toList();
    if (rows.size() > 1) {
      throw new InputException(
          "job " + parts.group(1) + " has several parts; name one as `squeue --me` shows it");
    }
    List<String> fields =
        rows.isEmpty() ? List.of() : List.of(rows.getFirst().strip().split("\\|", -1));
    if (fields.size() != 4) {
      throw new InputException(
          "squeue lists no job "
              + parts.group(1)
              + ". If it has ended, give its output to `gridlock diagnose`");
    }
    if (!List.of(fields.get(2), "root").contains(System.getProperty("user.name"))) {
      throw new InputException(
          "job " + parts.group(1) + " belongs to " + fields.get(2) + "; run this as that user");
    }
    if (!fields.get(1).equals("RUNNING")) {
      throw new InputException(
          "job " + parts.group(1) + " is not running; squeue calls it " + fields.get(1));
    }
    return new SlurmJob(
        fields.getFirst(), Objects.requireNonNullElse(parts.group(2), ""), fields.get(3));
  }

  /// The variables that its processes have.
  public Map<String, String> marks() {
    return step.isEmpty() ? Map.of(ID, id) : Map.of(ID, id, STEP, step);
  }
}
