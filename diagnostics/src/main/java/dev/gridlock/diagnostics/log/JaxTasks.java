package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.catalogue.Match;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads the list of tasks that follows JAX's report of lost heartbeats.
final class JaxTasks implements LineReader {
  private static final String HEADING = "tasks are unhealthy (stopped sending heartbeats)";
  private static final Pattern TASK =
      Pattern.compile("^\\s*/job:\\w+/replica:\\d+/task:(\\d{1,7})\\s*$");

  private final Aftermath aftermath;
  private @Nullable Emitter reporter;
  private @Nullable Fact pending;

  JaxTasks(Aftermath aftermath) {
    this.aftermath = aftermath;
  }

  @Override
  public List<String> cues() {
    return List.of(HEADING);
  }

  @Override
  public boolean isInBlock() {
    return reporter != null;
  }

  @Override
  public void read(Line line) {
    // A log's last line may be cut within its number, so a task counts once another line follows.
    if (pending != null) {
      aftermath.watch(pending, Aftermath.Severity.FATAL);
      pending = null;
    }
    Matcher task = line.emitter().equals(reporter) ? line.find(TASK) : null;
    if (task == null) {
      reporter = line.text().contains(HEADING) ? line.emitter() : null;
      return;
    }
    Emitter lost = Emitter.NOBODY.withRank(Line.number(task, 1));
    pending =
        Catalogue.installed()
            .named("xla-task-heartbeat")
            .map(known -> new Match(known.row(), Map.of("peer", task.group(1))))
            .map(match -> Fact.of(FactType.FAULT, match.encoded(), lost, line.at()))
            .orElse(null);
  }
}
