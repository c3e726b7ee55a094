package dev.gridlock.app.job;

import dev.gridlock.simulator.InputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;

/// Opens a line of a file in the user's editor. No shell is involved, and the file is one argument.
public final class ExternalEditor {
  /// Editors with a window of their own. The desktop's default is not used: it may run a script.
  private static final List<String> KNOWN =
      List.of(
          "code --goto {file}:{line}",
          "codium --goto {file}:{line}",
          "cursor --goto {file}:{line}",
          "pycharm --line {line} {file}",
          "idea --line {line} {file}",
          "zed {file}:{line}",
          "subl {file}:{line}",
          "kate --line {line} {file}",
          "gedit +{line} {file}",
          "gvim +{line} {file}",
          "emacs +{line} {file}");

  private ExternalEditor() {}

  /// The command of the first known editor on the PATH, or empty.
  public static String installed() {
    List<String> folders =
        List.of(Objects.toString(System.getenv("PATH"), "").split(File.pathSeparator, -1));
    return KNOWN.stream()
        .filter(
            command ->
                folders.stream()
                    .anyMatch(
                        folder ->
                            !folder.isEmpty()
                                && new File(folder, command.split(" ", 2)[0]).canExecute()))
        .findFirst()
        .orElse("");
  }

  /// The command is split into words before `{file}` and `{line}` are filled in. Without `{file}`,
  /// the file comes last.
  static List<String> arguments(String command, Path file, int line) {
    return new StringTokenizer(command.contains("{file}") ? command : command + " {file}")
        .setQuoteMatcher(StringMatcherFactory.INSTANCE.quoteMatcher()).getTokenList().stream()
            .map(
                word ->
                    word.replace("{line}", Integer.toString(Math.max(1, line)))
                        .replace("{file}", file.toAbsolutePath().toString()))
            .toList();
  }

  public static void open(String command, Path file, int line) {
    if (command.isBlank() || command.replaceAll("[\"']", "").strip().startsWith("{file}")) {
      throw new InputException("the command has to start with the name of an editor");
    }
    List<String> arguments = arguments(command, file, line);
    try {
      new ProcessBuilder(arguments)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .getOutputStream()
          .close();
    } catch (IOException e) {
      throw new InputException(
          "`"
              + arguments.getFirst()
              + "` could not be started; choose another editor in the File menu",
          e);
    }
  }
}
