package dev.gridlock.diagnostics.recorder;

import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Takes a dump's entries as a parser completes them, and folds each coalesced batch.
final class Entries {
  /// An entry. Only its numbers, which stay in `fields`, differ from those of its repetitions.
  ///
  /// @param closer whether it ends a coalesced batch of messages
  record Entry(
      Fields fields, int kind, String group, boolean message, boolean closer, boolean completed) {}

  /// A message is over once this many later calls have finished.
  private static final int LONG_AGO = 64;

  private final DumpEntries recorded = new DumpEntries();
  private final Fields fields = new Fields();
  private final Kinds kinds;
  private final Int2ObjectOpenHashMap<String> groupOfId = new Int2ObjectOpenHashMap<>();
  private long nextRecord;

  /// How many records are missing so far, and how many were before each lone message ahead of a
  /// gap.
  private long missing;

  private final Map<Integer, Long> loneMessages = new HashMap<>();

  // The latest run of unfinished entries that share their group and both sequence numbers.
  private int batchStart;
  private String batchGroup = "";
  private long batchSequence = -1;
  private long batchMessage = -1;
  private boolean batchClosed;

  Entries(Map<List<CallSite>, CallSite> sites) {
    kinds = new Kinds(recorded.kinds(), sites);
  }

  DumpEntries recorded() {
    return recorded;
  }

  /// All entries have been taken.
  void finish() {
    if (!recorded.isWhole()) {
      closeBatch();
    }
    loneMessages.forEach(
        (entry, before) -> {
          if (missing - before >= LONG_AGO) {
            recorded.complete(entry, 0);
          }
        });
    recorded.trim();
  }

  /// A dump of only the active entries keeps the members of a finished batch, which never change
  /// state, and drops the entry that closed it. A batch of one looks like a plain message.
  private void closeBatch() {
    boolean open =
        batchStart < recorded.size()
            && !batchClosed
            && recorded.kind(batchStart).peer() != Calls.NONE;
    if (open && batchStart == recorded.size() - 1) {
      loneMessages.put(batchStart, missing);
    }
    for (boolean several = batchStart < recorded.size() - 1;
        open && several && batchStart < recorded.size();
        batchStart++) {
      recorded.complete(batchStart, 0);
    }
  }

  /// The groups' names by this process's own numbers for them.
  Map<Integer, String> groupOfId() {
    return groupOfId;
  }

  /// Adds the pairs from `from` to the top of the stack, if they are an entry, and returns it.
  @Nullable Entry take(Values stack, int from) {
    if (!fields.point(stack, from)) {
      return null;
    }
    int id = (int) fields.integer(Fields.GROUP_ID, 0);
    String name = fields.text(Fields.GROUP, 0);
    String group = name.isEmpty() ? Integer.toString(id) : name;
    groupOfId.put(id, group);
    int number = kinds.number(fields, group);
    DumpEntries.Kind kind = recorded.kinds().get(number);
    // Gloo never leaves the state "scheduled".
    boolean completed =
        kind.gloo()
            ? Boolean.TRUE.equals(fields.get(Fields.RETIRED))
            : fields.text(Fields.STATE).equals("completed");
    if (!completed && Boolean.TRUE.equals(fields.get(Fields.RETIRED)) && retiresAtOnce(kind)) {
      recorded.markIssuedOnly();
      completed = true;
    }
    Entry entry =
        new Entry(
            fields,
            number,
            group,
            kind.signature().operation().role() == Operation.Role.POINT_TO_POINT,
            fields.text(Fields.NAME).endsWith(":coalesced"),
            completed);
    add(entry);
    return entry;
  }

  /// PyTorch's hook names its calls `c10d:`. Torchcomms describes a group by its backend.
  private boolean retiresAtOnce(DumpEntries.Kind kind) {
    String name = fields.text(Fields.NAME);
    return name.startsWith("c10d:") || name.startsWith(kind.description() + ":");
  }

  /// The entry just taken, reading its numbers from a copy of its values from now on.
  static Entry detach(Entry entry, Values copy) {
    return new Entry(
        entry.fields().over(copy),
        entry.kind(),
        entry.group(),
        entry.message(),
        entry.closer(),
        entry.completed());
  }

  void add(Entry entry) {
    Fields numbers = entry.fields();
    long record = numbers.integer(Fields.RECORD, nextRecord);
    if (record != nextRecord) {
      recorded.markGap();
      closeBatch();
      missing += Math.clamp(record - nextRecord, 0, LONG_AGO);
    }
    nextRecord = record + 1;

    long sequence = numbers.integer(Fields.SEQUENCE, numbers.integer(Fields.OLD_SEQUENCE, 0));
    long message = numbers.integer(Fields.MESSAGE, 0);
    boolean sameBatch =
        batchStart < recorded.size()
            && sequence == batchSequence
            && message == batchMessage
            && entry.group().equals(batchGroup);
    if (!sameBatch) {
      batchStart = recorded.size();
      batchGroup = entry.group();
      batchSequence = sequence;
      batchMessage = message;
    }
    batchClosed = entry.closer();
    // The entry that closes a batch only lends its state, and one call stands for its collectives.
    if (entry.message() || !(sameBatch || (entry.closer() && recorded.size() == 0))) {
      recorded.add(
          entry.kind(),
          Math.clamp(sequence, 0, Integer.MAX_VALUE),
          numbers.integer(Fields.CREATED, 0));
      if (sameBatch) {
        recorded.fuse(recorded.size() - 1);
      }
    }
    for (; entry.completed() && batchStart < recorded.size(); batchStart++) {
      recorded.complete(batchStart, numbers.integer(Fields.COMPLETED, 0));
    }
  }
}
