package dev.gridlock.runtime.dryrun;

import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// How the ranks of a command come to be.
public sealed interface Launch {
  /// An MPI launcher, or a script that calls one, starts them.
  record Mpi(List<String> command) implements Launch {}

  /// They are forked from one Python.
  ///
  /// @param interpreter with its own options
  /// @param program a script, `-m` and a module, or `-c` and code; then its arguments
  record Python(List<String> interpreter, List<String> program) implements Launch {}

  /// Goes by the name of the program.
  ///
  /// @throws InputException if the command would leave this machine, or start ranks unseen
  static Launch of(List<String> command) {
    String name = command.getFirst().replaceFirst(".*/", "");
    if (Set.of("srun", "sbatch", "salloc", "jsrun", "aprun", "qsub", "bsub", "ssh")
        .contains(name)) {
      throw new InputException(
          "`"
              + name
              + "` would start the job on the real cluster; for a dry run, use `mpirun -np {ranks} PROGRAM` or `python SCRIPT`");
    }
    if (Set.of("accelerate", "deepspeed").contains(name)) {
      throw new InputException(
          "a dry run starts the ranks itself; in place of `"
              + name
              + "` and its options, use `python SCRIPT`");
    }
    List<String> arguments = command.subList(1, command.size());
    if (name.equals("torchrun")) {
      return new Python(
          interpreterOf(command.getFirst()),
          Stream.concat(Stream.of("-m", "torch.distributed.run"), arguments.stream()).toList());
    }
    if (!name.matches("python[\\d.]*t?")) {
      return new Mpi(command);
    }
    int program =
        IntStream.range(1, command.size())
            .filter(
                at ->
                    command.get(at).matches("(?s)-[mc].*|[^-].*")
                        && !command.get(at - 1).matches("-[WX]"))
            .findFirst()
            .orElseThrow(() -> new InputException("name the script that `" + name + "` is to run"));
    return new Python(command.subList(0, program), command.subList(program, command.size()));
  }

  /// The Python beside a script of its environment.
  private static List<String> interpreterOf(String script) {
    Stream<Path> places =
        script.contains("/")
            ? Stream.of(Path.of(script))
            : Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(folder -> Path.of(folder, script));
    Path found =
        places
            .filter(Files::isRegularFile)
            .findFirst()
            .orElseThrow(
                () ->
                    new InputException("cannot start `" + script + "`: there is no such program"));
    try {
      Path beside = found.toRealPath().resolveSibling("python3");
      return List.of(Files.exists(beside) ? beside.toString() : "python3");
    } catch (IOException e) {
      throw InputException.cannot("read", found, e);
    }
  }
}
