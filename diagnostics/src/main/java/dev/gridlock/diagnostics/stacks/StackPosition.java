package dev.gridlock.diagnostics.stacks;

import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.diagnostics.stacks.FrameTable.Activity;
import dev.gridlock.diagnostics.stacks.FrameTable.Phase;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Operation;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What a stack stands in, by the [FrameTable].
///
/// @param activity [Activity#NONE] for plain code. That may still wait, as `loss.item()` does.
/// @param site the frame that decided the activity, with its callers
/// @param world whether the call is known to involve every rank
/// @param row the row that decided the activity
public record StackPosition(
    Activity activity,
    Operation operation,
    CallSite site,
    boolean world,
    Phase phase,
    String framework,
    FrameTable.@Nullable Row row) {
  /// A call of `torch.distributed` on one line that names no group.
  private static final Pattern ON_DEFAULT_GROUP =
      Pattern.compile(
          "(?i)(?!.*(?:group|pg|mesh|\\*\\*))(?:.*= )?(?:torch\\.)?dist(?:ributed)?\\.\\w+\\((?:[^,]*|[^,]*, *\\w+=.*)\\)");

  private static final Pattern DECORATOR =
      Pattern.compile("_?(?:wrap|inner|decorat)\\w*|_fn|_call_impl");

  public static StackPosition of(CallSite stack) {
    FrameTable.Row decisive = null;
    CallSite site = stack;
    boolean inUserCode = false;
    boolean world = false;
    Phase phase = Phase.UNKNOWN;
    String framework = "";
    for (CallSite frame = stack; frame != null; frame = frame.caller()) {
      FrameTable.Row row = FrameTable.of(frame).orElse(null);
      inUserCode |= frame.location().file().endsWith(".py") && !frame.isInLibrary();
      if (row == null) {
        continue;
      }
      if (decides(row, decisive, inUserCode)) {
        decisive = row;
        site = frame;
      }
      world |= row.world() && !inUserCode && framework.isEmpty();
      phase = phase == Phase.UNKNOWN || (row.phase() == Phase.CHECKPOINT) ? row.phase() : phase;
      framework = framework.isEmpty() ? row.framework() : framework;
    }
    Operation operation = decisive == null ? Operation.SYNC : operation(decisive, site);
    return new StackPosition(
        decisive == null ? Activity.NONE : decisive.activity(),
        operation,
        site,
        world || ON_DEFAULT_GROUP.matcher(site.own().location().excerpt()).matches(),
        phase,
        framework,
        decisive);
  }

  /// Rows are met from the innermost frame outwards. The outermost call into a library is the one
  /// that the user made, but a library that has called back into their code is not waiting.
  private static boolean decides(
      FrameTable.Row row, FrameTable.@Nullable Row sofar, boolean inUserCode) {
    if (row.activity() == Activity.HELPER
        || (sofar != null && sofar.activity() == Activity.HELPER)) {
      return row.activity() == Activity.HELPER && (!inUserCode || row.callsBack());
    }
    if (row.activity() == Activity.LOCAL) {
      return sofar == null
          || (sofar.activity() == Activity.LOCAL && (!inUserCode || !row.fix().isEmpty()));
    }
    return row.activity() != Activity.NONE
        && !inUserCode
        && (sofar == null
            || sofar.activity() == Activity.LOCAL
            || row.file().isEmpty()
            || row.activity() == Activity.CREATION);
  }

  private static Operation operation(FrameTable.Row row, CallSite frame) {
    if (row.operation() != null) {
      return row.operation();
    }
    return switch (row.activity()) {
      case COLLECTIVE -> Operations.named(frame.function());
      case GRADIENTS -> Operation.ALL_REDUCE;
      case MESSAGE -> Operation.WAIT;
      case NONE, HELPER, CREATION, GPU_WAIT, LOCAL -> Operation.SYNC;
    };
  }

  /// Whether it waits in a call that all members of some communicator must make.
  public boolean isCollective() {
    return activity == Activity.COLLECTIVE
        || activity == Activity.CREATION
        || activity == Activity.GRADIENTS;
  }

  /// Whether it is certainly inside a call that needs other ranks.
  public boolean communicates() {
    return activity == Activity.COLLECTIVE
        || activity == Activity.CREATION
        || activity == Activity.MESSAGE;
  }

  public boolean mayWait() {
    return activity != Activity.NONE && activity != Activity.LOCAL;
  }

  public boolean isPython() {
    return site.location().file().endsWith(".py");
  }

  /// The user's frames that lead here, outermost first. Without debug symbols, all callers.
  public List<CallSite> path() {
    List<CallSite> frames = site.frames().reversed();
    List<CallSite> own = frames.stream().filter(frame -> !frame.isInLibrary()).toList();
    return own.isEmpty() ? frames : own;
  }

  /// Equal for ranks at the same place, whichever tool printed their stacks.
  public List<Object> key() {
    return List.of(path().stream().map(StackPosition::key).toList(), operation, phase);
  }

  public static String key(CallSite frame) {
    String file = frame.location().file();
    return frame.function()
        + " "
        + file.substring(file.lastIndexOf('/') + 1)
        + ":"
        + frame.location().line();
  }

  /// "`barrier` from `train` (train.py:83)".
  @Override
  public String toString() {
    CallSite own = site.own();
    List<CallSite> called =
        site.frames().subList(0, site.frames().size() - own.frames().size()).reversed();
    // Decorators stand between the user's line and the function that it names.
    Optional<CallSite> named =
        called.stream().filter(frame -> !DECORATOR.matcher(frame.function()).matches()).findFirst();
    return named.map(frame -> "`" + frame.function() + "` from ").orElse("")
        + "`"
        + own.function()
        + "`"
        + (own.location().file().isEmpty() ? "" : " (" + own + ")");
  }
}
