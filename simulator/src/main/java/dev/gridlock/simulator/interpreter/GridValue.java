package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import java.util.ArrayList;
import java.util.List;

/// A scenario's `grid`.
record GridValue(Mesh mesh) {
  Object attribute(String name, int rank) {
    Grid grid = mesh.grid();
    int axis = grid.axis(name);
    if (axis >= 0) {
      return (long) mesh.coordinate(rank, axis);
    }
    if (name.equals("shape")) {
      return new ComputedList(grid.axes().size(), grid::size);
    }
    // Any two axes can be read as rows and columns.
    if (grid.axes().size() == 2) {
      switch (name) {
        case "row", "column" -> {
          return (long) mesh.coordinate(rank, name.equals("row") ? 0 : 1);
        }
        case "rows", "columns" -> {
          return (long) grid.size(name.equals("rows") ? 0 : 1);
        }
        default -> {}
      }
    }
    List<String> known = new ArrayList<>(grid.names());
    known.addAll(grid.isPlane() ? List.of("rows", "columns", "shape") : List.of("shape"));
    throw new ValueException(
        "the grid " + grid + " has no `" + name + "`", Words.suggestion(name, known));
  }

  static Object invoke(Arguments arguments) {
    if (!(arguments.owner() instanceof GridValue(Mesh mesh))) {
      throw new ValueException(
          "only the grid has a method `" + arguments.builtin() + "`",
          arguments.builtin() == Builtin.SIZE ? "a communicator's size needs no brackets" : "");
    }
    int rank = arguments.interpreter().rank;
    if (arguments.builtin() == Builtin.ALONG) {
      Object given = arguments.first();
      int first = rank;
      for (Object name : given instanceof List<?> names ? names : List.of(given)) {
        first = mesh.moved(first, axis(mesh, name), 0);
      }
      return (long) first;
    }
    int axis = axis(mesh, arguments.first());
    int size = mesh.grid().size(axis);
    if (arguments.builtin() == Builtin.SIZE) {
      return (long) size;
    }
    long coordinate = mesh.coordinate(rank, axis) + arguments.number("step", 0);
    boolean inside = (coordinate >= 0 && coordinate < size) || arguments.number("periodic", 0) != 0;
    return inside
        ? (Object) (long) mesh.moved(rank, axis, Math.floorMod(coordinate, size))
        : Constant.NONE;
  }

  private static int axis(Mesh mesh, Object name) {
    String text = Values.text(name, "an axis");
    int axis = mesh.grid().axis(text);
    if (axis < 0) {
      throw new ValueException(
          "the grid " + mesh.grid() + " has no axis `" + text + "`",
          Words.suggestion(text, mesh.grid().names()));
    }
    return axis;
  }

  @Override
  public String toString() {
    return "the grid " + mesh.grid();
  }
}
