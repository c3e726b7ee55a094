package dev.gridlock.simulator.trace;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// Numbers distinct values from 0, so that a column can refer to them.
public final class InternTable<T> {
  private final List<T> values = new ArrayList<>();
  private final Map<T, Integer> numbers = new HashMap<>();
  private int latest;

  public int intern(T value) {
    // Millions of calls in a row tend to bring one and the same object.
    if (!values.isEmpty() && Objects.equals(value, values.get(latest))) {
      return latest;
    }
    Integer known = numbers.get(value);
    if (known == null) {
      known = values.size();
      numbers.put(value, known);
      values.add(value);
    }
    latest = known;
    return latest;
  }

  public T get(int number) {
    return values.get(number);
  }

  public List<T> values() {
    return Collections.unmodifiableList(values);
  }
}
