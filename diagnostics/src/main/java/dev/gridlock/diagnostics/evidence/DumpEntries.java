package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The entries of one dump, in columns. The members of a coalesced batch carry its state.
public final class DumpEntries {
  private static final int COMPLETED = 1;
  private static final int FUSED = 2;
  private static final int FLAG_BITS = 2;

  /// What entries that repeat in every step have in common.
  ///
  /// @param peer for a send or receive, a position in the group
  /// @param gloo whether the call runs on the host
  public record Kind(
      String group,
      String description,
      Signature signature,
      int peer,
      boolean gloo,
      @Nullable CallSite site) {}

  private final List<Kind> kinds = new ArrayList<>();
  private IntArrayList rows = new IntArrayList();
  private IntArrayList sequences = new IntArrayList();
  private LongArrayList starts = new LongArrayList();
  private LongArrayList ends = new LongArrayList();
  private boolean whole = true;
  private boolean issuedOnly;

  public List<Kind> kinds() {
    return kinds;
  }

  /// Appends a pending entry of the kind with this number.
  public void add(int kind, int sequence, long start) {
    rows.add(kind << FLAG_BITS);
    sequences.add(sequence);
    starts.add(start);
    ends.add(0);
  }

  public int size() {
    return rows.size();
  }

  public int kindNumber(int entry) {
    return rows.getInt(entry) >>> FLAG_BITS;
  }

  public Kind kind(int entry) {
    return kinds.get(kindNumber(entry));
  }

  /// A collective's position in its group.
  public int sequence(int entry) {
    return sequences.getInt(entry);
  }

  public long start(int entry) {
    return starts.getLong(entry);
  }

  public long end(int entry) {
    return ends.getLong(entry);
  }

  public boolean isCompleted(int entry) {
    return (rows.getInt(entry) & COMPLETED) != 0;
  }

  public void complete(int entry, long end) {
    rows.set(entry, rows.getInt(entry) | COMPLETED);
    ends.set(entry, end);
  }

  public void reopen(int entry) {
    rows.set(entry, rows.getInt(entry) & ~COMPLETED);
  }

  public boolean isFused(int entry) {
    return (rows.getInt(entry) & FUSED) != 0;
  }

  public void fuse(int entry) {
    rows.set(entry, rows.getInt(entry) | FUSED);
  }

  /// Whether it holds every call since the process began.
  public boolean isWhole() {
    return whole;
  }

  /// Whether its calls were retired when they were issued, so that their states prove nothing.
  public boolean isIssuedOnly() {
    return issuedOnly;
  }

  public void markIssuedOnly() {
    issuedOnly = true;
  }

  public void markGap() {
    whole = false;
  }

  /// Gives back the room that was kept for more entries.
  public void trim() {
    rows.trim();
    sequences.trim();
    starts.trim();
    ends.trim();
  }

  /// Frees the entries, which a trace has copied.
  public void drop() {
    rows = new IntArrayList();
    sequences = new IntArrayList();
    starts = new LongArrayList();
    ends = new LongArrayList();
  }
}
