package dev.gridlock.diagnostics.recorder;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.diagnostics.evidence.Frames;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Works out what kind of call an entry is, once for each kind.
final class Kinds {
  private static final Pattern PEER = Pattern.compile("\\d+ ?(?:->|<-) ?(\\d{1,7})");
  private static final int MAX_DIMENSIONS = 64;

  /// Frames are compared by identity: a pickle shares them, and they could hold themselves.
  private static final class Key {
    String name = "";
    String group = "";
    String type = "";
    long in;
    long out;
    List<?> frames = List.of();

    @Override
    public int hashCode() {
      int hash = (name.hashCode() * 31 + group.hashCode()) * 31 + Long.hashCode(in * 31 + out);
      for (int frame = 0; frame < frames.size(); frame++) {
        hash = hash * 31 + System.identityHashCode(frames.get(frame));
      }
      return hash;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      if (!(other instanceof Key key) || in != key.in || out != key.out) {
        return false;
      }
      boolean same = frames.size() == key.frames.size();
      for (int frame = 0; same && frame < frames.size(); frame++) {
        same = frames.get(frame) == key.frames.get(frame);
      }
      return same && name.equals(key.name) && group.equals(key.group) && type.equals(key.type);
    }
  }

  private final List<DumpEntries.Kind> kinds;
  private final Map<List<CallSite>, CallSite> sites;
  private final Map<Key, Integer> numbers = new HashMap<>();
  private final IdentityHashMap<Object, CallSite> frames = new IdentityHashMap<>();
  private Key probe = new Key();

  /// Appends to `kinds`. All dumps of a job share `sites`.
  Kinds(List<DumpEntries.Kind> kinds, Map<List<CallSite>, CallSite> sites) {
    this.kinds = kinds;
    this.sites = sites;
  }

  int number(Fields entry, String group) {
    probe.name = entry.text(Fields.NAME);
    probe.group = group;
    probe.in = elements(entry.list(Fields.INPUTS));
    probe.out = elements(entry.list(Fields.OUTPUTS));
    probe.type = entry.text(Fields.INPUT_TYPES, 0);
    probe.frames = entry.list(Fields.FRAMES);
    Integer known = numbers.get(probe);
    if (known != null) {
      return known;
    }
    kinds.add(kind(probe, entry.text(Fields.GROUP, 1)));
    numbers.put(probe, kinds.size() - 1);
    probe = new Key();
    return kinds.size() - 1;
  }

  /// The elements of a call's only tensor. How several are split up may differ between ranks.
  private static long elements(List<?> tensors) {
    if (tensors.size() != 1
        || !(tensors.get(0) instanceof ArrayList<?> shape)
        || shape.size() > MAX_DIMENSIONS) {
      return Signature.UNKNOWN;
    }
    long elements = 1;
    for (int dimension = 0; dimension < shape.size(); dimension++) {
      elements *= shape.get(dimension) instanceof Long size ? size : 1;
    }
    return Math.max(Signature.UNKNOWN, elements);
  }

  private DumpEntries.Kind kind(Key key, String description) {
    Operation operation = Operations.named(key.name);
    Matcher peer = PEER.matcher(key.name.substring(0, Math.min(100, key.name.length())));
    // An uneven all-gather is a batch of broadcasts, whose members tell nothing about the whole.
    boolean comparable = !key.name.endsWith("_oop") && !key.name.endsWith("_v");
    long count = comparable ? Operations.count(operation, key.in, key.out) : Signature.UNKNOWN;
    String type = operation == Operation.BARRIER ? "" : Operations.dtype(key.type);
    return new DumpEntries.Kind(
        key.group,
        description,
        Signature.of(operation, count, type),
        operation.role() == Operation.Role.POINT_TO_POINT && peer.find()
            ? Integer.parseInt(peer.group(1))
            : Calls.NONE,
        key.name.startsWith("gloo"),
        site(key.frames));
  }

  private @Nullable CallSite site(List<?> stack) {
    List<CallSite> list = new ArrayList<>();
    for (Object item : stack.subList(0, Math.min(stack.size(), Frames.MAX_DEPTH))) {
      if (item instanceof Map<?, ?> frame) {
        list.add(frames.computeIfAbsent(frame, _ -> frame(frame)));
      }
    }
    return list.isEmpty()
        ? null
        : sites.computeIfAbsent(list, _ -> requireNonNull(Frames.link(list)));
  }

  private static CallSite frame(Map<?, ?> frame) {
    return Frames.frame(
        frame.get("name") instanceof String name ? name : "",
        frame.get("filename") instanceof String file ? file : "",
        frame.get("line") instanceof Long line ? line.intValue() : 0);
  }
}
