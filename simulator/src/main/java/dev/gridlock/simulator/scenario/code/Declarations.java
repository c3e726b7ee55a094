package dev.gridlock.simulator.scenario.code;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.scenario.syntax.CompileException;
import dev.gridlock.simulator.scenario.syntax.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Collects `layout(...)` and `param(...)`, which are read before any rank runs.
final class Declarations {
  private final List<Parameter> parameters = new ArrayList<>();
  private @Nullable LayoutChoices layout;

  LayoutChoices layout() {
    return layout == null ? LayoutChoices.NONE : layout;
  }

  List<Parameter> parameters() {
    return List.copyOf(parameters);
  }

  void declareLayout(Expression.Call call) {
    if (layout != null) {
      throw new CompileException(call.at(), "a scenario has only one `layout`");
    }
    List<@Nullable Expression> given = Binding.of(call, Builtin.LAYOUT);
    LayoutChoices choices =
        new LayoutChoices(
            read(given.get(0), value -> Grid.parse(Parameter.spell(value))),
            read(given.get(5), Declarations::size),
            read(given.get(1), Declarations::size),
            read(given.get(2), value -> Words.parse(Order.class, "order", value.toString())),
            read(
                given.get(3), value -> Words.parse(Placement.class, "placement", value.toString())),
            read(given.get(4), Declarations::size));
    try {
      choices.resolve(LayoutChoices.NONE);
    } catch (InputException e) {
      throw new CompileException(call.at(), String.valueOf(e.getMessage()));
    }
    layout = choices;
  }

  Operand declareParameter(Expression.Call call) {
    List<@Nullable Expression> given = Binding.of(call, Builtin.PARAM);
    String name =
        requireNonNull(read(given.get(0), value -> Values.text(value, "a parameter's name")));
    Object fallback = constant(requireNonNull(given.get(1)));
    List<Object> choices = read(given.get(2), value -> Values.list(value, "`choices`"));
    if (parameters.stream().anyMatch(parameter -> parameter.name().equals(name))) {
      throw new CompileException(call.at(), "the parameter `" + name + "` is declared twice");
    }
    if (fallback instanceof List<?> items && !items.stream().allMatch(Long.class::isInstance)) {
      throw new CompileException(call.at(), "a parameter's list can hold only numbers");
    }
    if (choices != null && !choices.contains(fallback)) {
      throw new CompileException(
          call.at(), "the default of `" + name + "` is not one of its choices");
    }
    parameters.add(new Parameter(name, fallback, choices == null ? List.of() : choices));
    return Operand.at(Operand.Storage.PARAMETER, parameters.size() - 1, name);
  }

  private static int size(Object value) {
    return Math.clamp(Values.number(value, "this"), Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  private static <T> @Nullable T read(@Nullable Expression expression, Function<Object, T> reader) {
    if (expression == null) {
      return null;
    }
    Object value = constant(expression);
    try {
      return reader.apply(value);
    } catch (ValueException e) {
      throw e.at(expression.at());
    } catch (InputException e) {
      throw new CompileException(expression.at(), String.valueOf(e.getMessage()));
    }
  }

  /// The value of an expression that is made of literals alone.
  static Object constant(Expression expression) {
    if (expression instanceof Expression.Literal literal) {
      return literal.value();
    }
    if (expression instanceof Expression.ListOf list) {
      return list.items().stream().map(Declarations::constant).toList();
    }
    if (expression instanceof Expression.Binary binary) {
      try {
        return Values.frozen(
            Arithmetic.apply(binary.operator(), constant(binary.left()), constant(binary.right())));
      } catch (ValueException e) {
        throw e.at(binary.at());
      }
    }
    throw new CompileException(
        expression.at(),
        "this must be a constant",
        "it is read before any rank runs; strings need quotes, and booleans are `True` and `False`");
  }
}
