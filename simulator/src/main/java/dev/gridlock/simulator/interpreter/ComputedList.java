package dev.gridlock.simulator.interpreter;

import java.util.AbstractList;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntToLongFunction;

/// A list whose numbers are computed when asked for, so that a million ranks need not each hold it.
class ComputedList extends AbstractList<Object> implements RandomAccess {
  private final int size;
  private final IntToLongFunction item;

  ComputedList(int size, IntToLongFunction item) {
    this.size = size;
    this.item = item;
  }

  @Override
  public Object get(int position) {
    return item.applyAsLong(Objects.checkIndex(position, size));
  }

  @Override
  public int size() {
    return size;
  }
}
