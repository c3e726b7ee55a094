package dev.gridlock.diagnostics.profiler;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.stream.IntStream;

/// Spans of one kind from one profiler file, in columns. They are dropped once the file is reduced.
final class Spans {
  final LongArrayList starts = new LongArrayList();
  final LongArrayList ends = new LongArrayList();
  final IntArrayList names = new IntArrayList();

  /// A thread or a stream, numbered within the file.
  final IntArrayList tracks = new IntArrayList();

  /// What ties a kernel to its launch. Only its low bits are kept.
  final IntArrayList correlations = new IntArrayList();

  int add(long start, long end, int name, int track, int correlation) {
    starts.add(start);
    ends.add(end);
    names.add(name);
    tracks.add(track);
    correlations.add(correlation);
    return size() - 1;
  }

  int size() {
    return starts.size();
  }

  long start(int span) {
    return starts.getLong(span);
  }

  long end(int span) {
    return ends.getLong(span);
  }

  int name(int span) {
    return names.getInt(span);
  }

  int track(int span) {
    return tracks.getInt(span);
  }

  /// All spans by their start, an enclosing one first.
  int[] inOrder() {
    int[] order = IntStream.range(0, size()).toArray();
    long[] from = starts.elements();
    long[] to = ends.elements();
    IntArrays.mergeSort(
        order,
        (a, b) -> from[a] != from[b] ? Long.compare(from[a], from[b]) : Long.compare(to[b], to[a]));
    return order;
  }
}
