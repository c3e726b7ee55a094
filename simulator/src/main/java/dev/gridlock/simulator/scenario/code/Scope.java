package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.syntax.CompileException;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.scenario.syntax.Expression;
import dev.gridlock.simulator.scenario.syntax.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The names and slots of the routine being compiled.
final class Scope {
  private final Routine routine;
  private final @Nullable Scope outer;
  private final Map<String, Operand> names = new HashMap<>();
  private int used;

  /// As in Python, a name that the body assigns is local unless the body declares it global.
  Scope(Routine routine, List<String> parameters, List<Statement> body, @Nullable Scope outer) {
    this.routine = routine;
    this.outer = outer;
    Set<String> variables = new LinkedHashSet<>(parameters);
    Set<String> globals = new LinkedHashSet<>();
    collect(body, variables, globals);
    if (outer != null) {
      variables.removeAll(globals);
    } else {
      variables.addAll(globals);
    }
    for (String name : variables) {
      routine.variables.add(name);
      names.put(
          name,
          Operand.at(
              outer == null ? Operand.Storage.GLOBAL : Operand.Storage.LOCAL,
              temporary().slot(),
              name));
    }
  }

  private static void collect(List<Statement> body, Set<String> assigned, Set<String> globals) {
    for (Statement statement : body) {
      if (statement instanceof Statement.Assign assign) {
        assigned.addAll(namesIn(assign.target()));
      } else if (statement instanceof Statement.For loop) {
        assigned.addAll(namesIn(loop.target()));
        collect(loop.body(), assigned, globals);
      } else if (statement instanceof Statement.If branch) {
        collect(branch.then(), assigned, globals);
        collect(branch.otherwise(), assigned, globals);
      } else if (statement instanceof Statement.While loop) {
        collect(loop.body(), assigned, globals);
      } else if (statement instanceof Statement.Group group) {
        collect(group.body(), assigned, globals);
      } else if (statement instanceof Statement.Define function) {
        collect(function.body(), new HashSet<>(), globals);
      } else if (statement instanceof Statement.Global global) {
        global.names().forEach(name -> globals.add(name.text()));
      }
    }
  }

  private static List<String> namesIn(Expression target) {
    if (target instanceof Expression.ListOf list) {
      return list.items().stream().flatMap(item -> namesIn(item).stream()).toList();
    }
    if (!(target instanceof Expression.Name name)) {
      return List.of();
    }
    if (Predefined.labels().contains(name.name()) || name.name().equals(Constant.ANY.toString())) {
      throw new CompileException(
          name.at(),
          "`" + name.name() + "` is predefined and cannot be assigned",
          "choose another name");
    }
    return List.of(name.name());
  }

  void noteCall(Routine callee) {
    routine.callees.add(callee);
  }

  boolean isTopLevel() {
    return outer == null;
  }

  /// A slot that stays taken until [#release].
  Operand temporary() {
    routine.slots = Math.max(routine.slots, used + 1);
    return Operand.at(Operand.Storage.LOCAL, used++, "");
  }

  int mark() {
    return used;
  }

  void release(int mark) {
    used = mark;
  }

  /// Gives a comprehension's targets slots of their own while `body` compiles.
  void shadowing(Expression target, Runnable body) {
    Map<String, Operand> hidden = new HashMap<>(names);
    namesIn(target).forEach(name -> names.put(name, temporary()));
    body.run();
    names.clear();
    names.putAll(hidden);
  }

  Operand resolve(Expression.Name name, Set<String> functions) {
    String text = name.name();
    Operand variable = names.getOrDefault(text, outer == null ? null : outer.names.get(text));
    if (variable != null) {
      return variable;
    }
    if (Predefined.labels().contains(text)) {
      return Operand.at(Operand.Storage.PREDEFINED, Predefined.labels().indexOf(text), text);
    }
    if (text.equals(Constant.ANY.toString())) {
      return Operand.constant(Constant.ANY);
    }
    if (functions.contains(text) || Builtin.find(text, false) != null) {
      throw new CompileException(
          name.at(), "`" + text + "` is a function", "call it: " + text + "(...)");
    }
    Set<String> known = new HashSet<>(names.keySet());
    known.addAll(outer == null ? Set.of() : outer.names.keySet());
    known.addAll(Predefined.labels());
    known.addAll(List.of("True", "False", "None", "ANY"));
    throw new CompileException(
        name.at(),
        "unknown name `" + text + "`",
        Words.nearest(text, known).map(near -> "did you mean `" + near + "`?").orElse(""));
  }
}
