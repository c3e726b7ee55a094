package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What every kind of finding tells a reader. [Finding] describes the parts.
public interface RootCause {
  Cause cause();

  Confidence confidence();

  String summary();

  RankList culprits();

  List<String> culpritHosts();

  RankList victims();

  List<Citation> evidence();

  List<String> explanation();

  String fix();

  default @Nullable CallDiff diff() {
    return null;
  }
}
