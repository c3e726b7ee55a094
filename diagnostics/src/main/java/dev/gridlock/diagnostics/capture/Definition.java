package dev.gridlock.diagnostics.capture;

import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/// Something that calls refer to, and that a capture file never overwrites.
public sealed interface Definition {
  /// A program or a library. Its size and age tell whether the file of today is still the same.
  ///
  /// @param function empty, unless this is a function in a Python file. Then offsets are lines.
  record Binary(String path, long size, long modified, String function) implements Definition {}

  /// A return address.
  sealed interface Address extends Definition {
    /// Null for code that belongs to no file.
    @Nullable Binary binary();

    long offset();
  }

  /// Which function was called, and the address that it returns to.
  ///
  /// @param stack names the innermost [Frame] if the caller is not the only one known
  record Caller(String function, @Nullable Binary binary, long offset, int stack)
      implements Address {}

  /// A stack frame: one of the program's, or one at which a library was entered or left.
  ///
  /// @param function empty unless the library exports it
  /// @param caller names the next frame outwards
  record Frame(String function, @Nullable Binary binary, long offset, int caller)
      implements Address {}

  /// What the program calls a communicator.
  record Name(long communicator, String text) implements Definition {}

  /// How far the GPU has come on a stream.
  ///
  /// @param reached the number of the last call that has nothing unfinished before it, or -1 if the
  ///   GPU could not be asked
  record StreamProgress(int stream, long reached) implements Definition {}

  /// An element type, by MPI's name or NCCL's.
  record Type(String name, long size) implements Definition {}

  /// Job-wide ranks in runs of three numbers: the first, how many, and the step.
  record Members(IntList runs) implements Definition {
    /// Null unless they are distinct ranks of a job of this size.
    public @Nullable RankList within(int world) {
      IntArrayList ranks = new IntArrayList();
      BitSet seen = new BitSet();
      for (int run = 0; run + 2 < runs.size(); run += 3) {
        for (int i = 0; i < runs.getInt(run + 1); i++) {
          int rank = runs.getInt(run) + i * runs.getInt(run + 2);
          if (rank < 0 || rank >= world || seen.get(rank)) {
            return null;
          }
          seen.set(rank);
          ranks.add(rank);
        }
      }
      return ranks.isEmpty() ? null : RankList.of(ranks.toIntArray());
    }
  }

  /// An MPI communicator, or a process group of PyTorch.
  ///
  /// @param creator null for a predefined one
  /// @param name empty if the program gave it none
  record Group(Members members, @Nullable Caller creator, String name) implements Definition {}

  /// A process's part in an NCCL communicator. Members are ordered by `key`, then by `tie`.
  ///
  /// @param size 0 after a split. Otherwise the key is the position.
  record Seat(long communicator, int key, int tie, int size, @Nullable Caller creator)
      implements Definition {}

  /// The bytes that an uneven collective sends to each member, and expects from each.
  record Shares(Counts sends, Counts receives) implements Definition {}
}
