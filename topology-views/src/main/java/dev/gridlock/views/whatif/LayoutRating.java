package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.sweep.Outcome;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Mark;

/// What an outcome means to someone who is choosing a layout.
enum LayoutRating {
  FINISHES("finishes", Mark.FINISHED),
  TOO_BIG("too big", Mark.BLOCKED),
  EMPTY_RANKS("empty ranks", Mark.BLOCKED),
  HANGS("hangs", Mark.CULPRIT),
  FAILS("fails", Mark.DEAD),
  UNCLEAR("unclear", Mark.UNKNOWN);

  final String label;
  final Mark mark;

  LayoutRating(String label, Mark mark) {
    this.label = label;
    this.mark = mark;
  }

  static LayoutRating of(Outcome outcome) {
    return switch (outcome.verdict()) {
      case HEALTHY -> outcome.isUsable() ? FINISHES : outcome.fits() ? EMPTY_RANKS : TOO_BIG;
      case HANG -> HANGS;
      case FAILURE -> FAILS;
      case INCONCLUSIVE -> UNCLEAR;
    };
  }

  /// Whether there is a time to show: it finishes, and data moves.
  static boolean isTimed(Outcome outcome) {
    return outcome.hasFigures() && !outcome.figures().communicators().isEmpty();
  }

  /// "hangs, ranks 3 and 8 at fault".
  static String describe(Outcome outcome) {
    LayoutRating rating = of(outcome);
    return switch (rating) {
      case FINISHES -> rating.label;
      case TOO_BIG -> "needs more memory than a GPU has";
      case EMPTY_RANKS ->
          "leaves " + Words.count(outcome.figures().emptyRanks().size(), "rank") + " empty";
      case HANGS, FAILS, UNCLEAR -> rating.label + Labels.blame(outcome.culprits());
    };
  }
}
