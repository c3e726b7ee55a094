package dev.gridlock.diagnostics.profiler;

import dev.gridlock.simulator.layout.Grid;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What one event says about a communication call. What it leaves out is empty or -1.
///
/// @param name as PyTorch spells the operation
/// @param members the group's job-wide ranks, as they are written
/// @param peer the job-wide rank at the other end of a message
/// @param peerInGroup the same as a position in the group, for a message only
/// @param inputs the scalars among the operator's inputs, with -1 for each that is none
record CallArguments(
    String name,
    String group,
    String description,
    String members,
    int groupSize,
    long in,
    long out,
    String dtype,
    long sequence,
    int peer,
    int peerInGroup,
    List<Long> inputs) {

  static final CallArguments NONE = of(Map.of());

  static CallArguments of(Map<?, ?> arguments) {
    List<Long> inputs =
        JsonValues.list(arguments.get("Concrete Inputs")).stream()
            .limit(16)
            .map(input -> JsonValues.number(input, -1))
            .toList();
    Object group =
        arguments.get(
            arguments.containsKey("Process Group Name")
                ? "Process Group Name"
                : "Process Group ID");
    return new CallArguments(
        JsonValues.text(arguments.get("Collective name")).intern(),
        JsonValues.text(group).intern(),
        JsonValues.text(arguments.get("Process Group Description")).intern(),
        String.valueOf(arguments.get("Process Group Ranks")).intern(),
        small(JsonValues.number(arguments.get("Group size"), -1)),
        JsonValues.number(arguments.get("In msg nelems"), elements(arguments.get("Input Dims"))),
        JsonValues.number(arguments.get("Out msg nelems"), -1),
        JsonValues.text(
                arguments.containsKey("dtype")
                    ? arguments.get("dtype")
                    : first(arguments.get("Input type")))
            .intern(),
        JsonValues.number(arguments.get("Seq"), -1),
        small(
            JsonValues.number(
                arguments.get("Dst Rank"), JsonValues.number(arguments.get("Src Rank"), -1))),
        small(JsonValues.number(arguments.get("Rank"), -1)),
        inputs);
  }

  static int small(long number) {
    return number >= 0 && number <= Grid.MAX_RANKS ? (int) number : -1;
  }

  private static @Nullable Object first(@Nullable Object list) {
    return JsonValues.list(list).isEmpty() ? null : JsonValues.list(list).getFirst();
  }

  /// Of the first input, which is a tensor or a list of tensors.
  private static long elements(@Nullable Object inputs) {
    List<?> shape = JsonValues.list(first(inputs));
    shape = first(shape) instanceof List<?> tensor ? tensor : shape;
    return shape.isEmpty()
        ? -1
        : shape.stream().mapToLong(size -> JsonValues.number(size, 1)).reduce(1, (a, b) -> a * b);
  }

  /// The scalar input at this position, from the end if negative.
  int input(int position) {
    int index = position < 0 ? inputs.size() + position : position;
    return index >= 0 && index < inputs.size() ? small(inputs.get(index)) : -1;
  }
}
