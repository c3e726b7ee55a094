package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.trace.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads `processes.tsv`: what `attach` or `capture` saw of a host's ranks while the job ran.
public final class ProcessRows {
  private static final String HEADING = "# Gridlock processes ";
  private static final int MAX_BYTES = 16 << 20;
  private static final Pattern ROW =
      Pattern.compile(
          "([^\\t]{0,255})\\t(\\d{1,9})\\t(\\d{0,7})\\t(\\d{0,7})\\t([a-z ]{1,20})\\t([a-z]{0,20})\\t.*");
  private static final Set<String> HALTED = Set.of("stopped", "debugged", "disk wait");

  private ProcessRows() {}

  public static boolean recognises(String head) {
    int at = head.indexOf(HEADING);
    // An editor may have put a byte order mark first.
    return at >= 0 && at <= 3;
  }

  public static void read(String file, InputStream in, Evidence into) throws IOException {
    List<String> lines = new String(in.readNBytes(MAX_BYTES), UTF_8).lines().toList();
    if (!lines.getFirst().strip().endsWith(HEADING + "1")) {
      throw new IOException("a newer Gridlock wrote it; upgrade to read it");
    }
    for (int index = 0; index < lines.size(); index++) {
      Matcher row = ROW.matcher(lines.get(index));
      if (row.matches() && !row.group(5).equals("gone")) {
        Location at = new Location(file, index + 1, 0, 0, row.group().replace('\t', ' ').strip());
        Emitter process =
            Emitter.NOBODY
                .withHost(row.group(1))
                .withPid(Integer.parseInt(row.group(2)))
                .withRank(
                    row.group(3).isEmpty() ? Emitter.UNKNOWN : Integer.parseInt(row.group(3)));
        into.facts().add(Fact.of(FactType.SEEN_LIVE, row.group(6), process, at));
        if (!row.group(4).isEmpty()) {
          into.facts().add(Fact.of(FactType.JOB_SIZE, row.group(4), process, at));
        }
        if (HALTED.contains(row.group(5))) {
          into.facts().add(Fact.of(FactType.HALTED, row.group(5), process, at));
        }
      }
    }
  }
}
