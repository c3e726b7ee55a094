import dev.gridlock.app.report.Answer;
import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.runtime.capture.JobSettings;
import dev.gridlock.runtime.capture.RecordingLibrary;
import dev.gridlock.simulator.report.Report;

// Scores `capture --strict` on the MPI Bugs Initiative. All jobs are recorded and judged in this
// one
// JVM, by the classes that the command uses.
//
//   java -cp 'app/target/*:app/target/lib/*' bench/mbi.java GENERATED WORK MOST [PATTERN]
//
// GENERATED holds the programs that the suite's generators write. Of each kind of fault, and of
// each
// family of correct programs, at most MOST are drawn. A capture that WORK already has is judged
// again.

static final Pattern TEST =
    Pattern.compile("\\$ mpirun -np (\\d+) .*\\$\\{EXE}(.*)\\n\\s*\\| (?:ERROR: )?(\\w+)");

static final Pattern KINDS =
    Pattern.compile("OK|MessageRace|BufferingHazard|Missing\\w+|\\w+Matching");

record Case(Path source, String ranks, String argument, String expected) {
  String name() {
    return source.getFileName().toString().replace(".c", "") + argument;
  }

  String kind() {
    return expected.equals("OK") ? "OK " + name().substring(0, name().indexOf('_')) : expected;
  }
}

void main(String[] arguments) throws Exception {
  Map<String, Map<String, Case>> kinds = new TreeMap<>();
  try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
    for (Path source : files.filter(file -> file.toString().endsWith(".c")).toList()) {
      // A program that is listed with and without buffering is at fault if it is in either case.
      Map<String, Case> listed = new HashMap<>();
      TEST.matcher(Files.readString(source))
          .results()
          .map(test -> new Case(source, test.group(1), test.group(2).strip(), test.group(3)))
          .forEach(
              test -> listed.merge(test.name(), test, (a, b) -> a.expected.equals("OK") ? b : a));
      listed.values().stream()
          .filter(test -> KINDS.matcher(test.expected).matches())
          .filter(test -> arguments.length < 4 || test.kind().matches(arguments[3]))
          .forEach(
              test ->
                  kinds.computeIfAbsent(test.kind(), _ -> new TreeMap<>()).put(test.name(), test));
    }
  }
  try (ExecutorService pool = Executors.newFixedThreadPool(3)) {
    for (Map<String, Case> kind : kinds.values()) {
      List<Case> drawn = new ArrayList<>(kind.values());
      Collections.shuffle(drawn, new Random(1));
      for (Case test : drawn.subList(0, Math.min(drawn.size(), Integer.parseInt(arguments[2])))) {
        pool.execute(
            () ->
                IO.println(
                    test.kind() + "\t" + test.name() + "\t" + judge(test, Path.of(arguments[1]))));
      }
    }
  }
}

String judge(Case test, Path work) {
  try {
    Path folder = Files.createDirectories(work.resolve(test.name())).toAbsolutePath();
    if (!Files.exists(folder.resolve("capture.json"))) {
      record(test, folder);
    }
    Report report = Answer.of(Diagnosis.watch(folder)).strict().report();
    return report.verdict()
        + "\t"
        + report.findings().stream().map(finding -> finding.cause()).toList();
  } catch (Exception e) {
    return "error\t" + e;
  }
}

void record(Case test, Path folder) throws Exception {
  String program = folder + ".exe";
  if (new ProcessBuilder("mpicc", "-w", test.source.toString(), "-o", program).start().waitFor()
      != 0) {
    throw new IOException("it does not compile");
  }
  ProcessBuilder builder =
      new ProcessBuilder("mpirun", "--oversubscribe", "-np", test.ranks, program)
          .redirectErrorStream(true)
          .redirectOutput(folder.resolve("output.log").toFile());
  if (!test.argument.isEmpty()) {
    builder.command().add(test.argument);
  }
  Map<String, String> environment = builder.environment();
  environment.putAll(
      JobSettings.of(
          environment, folder, RecordingLibrary.get(environment, folder), Duration.ofMillis(1500)));
  Process job = builder.start();
  for (int look = 0; !job.waitFor(Duration.ofMillis(200)) && look < 150; look++) {
    List<CaptureHeader> headers = CaptureFolder.pulse(folder).headers();
    if (headers.size() == Integer.parseInt(test.ranks)
        && headers.stream()
            .allMatch(header -> header.calls() > 1 && header.quiet() > header.timeout())) {
      break;
    }
  }
  CaptureManifest.of(
          job.isAlive() ? null : job.exitValue(), job.isAlive(), false, List.of(), List.of())
      .write(folder);
  job.descendants().forEach(ProcessHandle::destroyForcibly);
  job.destroyForcibly().waitFor();
}
