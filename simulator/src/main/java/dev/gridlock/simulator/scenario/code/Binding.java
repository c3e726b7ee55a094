package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.syntax.CompileException;
import dev.gridlock.simulator.scenario.syntax.Expression;
import dev.gridlock.simulator.scenario.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// Pairs a call's arguments with parameters.
final class Binding {
  private Binding() {}

  /// The argument for each parameter, or null for an optional one that was left out.
  static List<@Nullable Expression> of(
      Expression.Call call, List<String> parameters, IntPredicate required) {
    String callee = "`" + call.name().text() + "`";
    String usage = "write " + call.name().text() + "(" + String.join(", ", parameters) + ")";
    List<@Nullable Expression> bound = new ArrayList<>();
    parameters.forEach(_ -> bound.add(null));
    int positional = 0;
    for (Expression.Argument argument : call.arguments()) {
      Token keyword = argument.keyword();
      int position = keyword == null ? positional++ : parameters.indexOf(keyword.text());
      if (keyword != null && position < 0) {
        throw new CompileException(
            keyword.at(),
            callee + " has no argument `" + keyword.text() + "`",
            Words.suggestion(keyword.text(), parameters));
      }
      if (position >= parameters.size()) {
        throw new CompileException(
            argument.value().at(), "too many arguments for " + callee, usage);
      }
      if (bound.set(position, argument.value()) != null) {
        throw new CompileException(
            argument.value().at(),
            "the argument `" + parameters.get(position) + "` is given twice");
      }
    }
    for (int position = 0; position < parameters.size(); position++) {
      if (bound.get(position) == null && required.test(position)) {
        throw new CompileException(
            call.at(), callee + " needs the argument `" + parameters.get(position) + "`", usage);
      }
    }
    return bound;
  }

  static List<@Nullable Expression> of(Expression.Call call, Builtin builtin) {
    return of(call, builtin.parameters(), position -> position < builtin.required());
  }
}
