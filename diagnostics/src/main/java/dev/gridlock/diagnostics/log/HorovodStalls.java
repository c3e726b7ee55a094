package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.FactType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads the list of missing ranks that follows Horovod's warning of a stall: `5: [tensor, ...]`.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class HorovodStalls implements LineReader {
  private static final String HEADING = "Missing ranks:";

  /// It looks like a launcher's label, so it is sought in the whole line.
  private static final Pattern RANK =
      Pattern.compile("(?<![\\d,])(\\d{1,6})!?: \\[[^\\[\\]]*]?\\s*$");

  private final FactSink facts;
  private final List<String> ranks = new ArrayList<>();
  private @Nullable Line heading;

  HorovodStalls(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of(HEADING);
  }

  @Override
  public boolean isInBlock() {
    return heading != null;
  }

  @Override
  public void read(Line line) {
    if (RANK.matcher(line.whole()) instanceof Matcher rank && rank.find()) {
      ranks.add(rank.group(1));
    } else {
      finish();
      heading = line.text().contains(HEADING) ? line : null;
    }
  }

  @Override
  public void finish() {
    if (heading != null && !ranks.isEmpty()) {
      facts.add(FactType.ABSENT, String.join(" ", ranks), heading);
    }
    ranks.clear();
  }
}
