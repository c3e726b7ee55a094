package dev.gridlock.simulator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.Compiler;
import dev.gridlock.simulator.scenario.code.Parameter;
import dev.gridlock.simulator.scenario.code.Predefined;
import dev.gridlock.simulator.scenario.code.Program;
import dev.gridlock.simulator.scenario.syntax.CompileException;
import dev.gridlock.simulator.scenario.syntax.Lexer;
import dev.gridlock.simulator.scenario.syntax.Parser;
import dev.gridlock.simulator.scenario.syntax.Statement;
import dev.gridlock.simulator.scenario.syntax.Token;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/// A compiled scenario. It is immutable, and serves any layout and any number of runs.
public record Scenario(String file, String text, Program program) {
  public static final int MAX_BYTES = 1 << 20;

  public static Scenario load(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return compile(file.toString(), new String(in.readNBytes(MAX_BYTES + 4), UTF_8));
    } catch (IOException e) {
      throw InputException.cannot("read", file, e);
    }
  }

  /// Throws a [ScenarioException] at the first mistake. `file` is only used in messages.
  public static Scenario compile(String file, String text) {
    if (text.getBytes(UTF_8).length > MAX_BYTES) {
      throw new InputException(file + " is too large for a scenario: the limit is 1 MiB");
    }
    if (text.indexOf('\0') >= 0) {
      throw new InputException(file + " is not UTF-8 text; save the scenario as UTF-8");
    }
    try {
      List<Token> tokens = Lexer.tokens(file, text);
      List<Statement> statements = Parser.parse(tokens);
      if (statements.isEmpty()) {
        throw new InputException(file + " holds no statements");
      }
      return new Scenario(file, text, Compiler.compile(statements, tokens.getLast().at()));
    } catch (CompileException e) {
      throw new ScenarioException(e.location(), e.problem(), e.help());
    }
  }

  /// What its `layout(...)` asks for.
  public LayoutChoices defaults() {
    return program.layout();
  }

  public List<Parameter> parameters() {
    return program.parameters();
  }

  /// The language's keywords, for an editor.
  public static Set<String> keywords() {
    return Lexer.KEYWORDS;
  }

  /// The predefined values, functions and methods, for an editor.
  public static Set<String> builtInNames() {
    Set<String> names = new TreeSet<>(Predefined.labels());
    names.addAll(Builtin.labels(true));
    names.addAll(Builtin.labels(false));
    return names;
  }
}
