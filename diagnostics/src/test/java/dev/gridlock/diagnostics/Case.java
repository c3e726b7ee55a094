package dev.gridlock.diagnostics;

import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.simulator.trace.RankList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// What one job left behind, with its right answer. The README of the cases has the format.
record Case(String name, Map<String, byte[]> files, JsonNode expected) {
  private static final Path ROOT =
      Path.of(
          System.getProperty(
              "gridlock.cases",
              System.getProperty("gridlock.root", ".") + "/diagnostics/src/test/cases"));

  static final List<Case> ALL = load();

  private static List<Case> load() {
    try (Stream<Path> paths = Files.walk(ROOT)) {
      List<Case> cases = new ArrayList<>();
      for (Path file : paths.filter(path -> path.endsWith("expected.json")).sorted().toList()) {
        cases.add(
            new Case(
                ROOT.relativize(file.getParent()).toString(),
                files(file.getParent()),
                new JsonMapper().readTree(file)));
      }
      return List.copyOf(cases);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, byte[]> files(Path folder) throws IOException {
    Map<String, byte[]> files = new TreeMap<>(NaturalOrder::compare);
    if (Files.isDirectory(folder.resolve("input"))) {
      files.putAll(Folder.of(folder.resolve("input")).files);
      return files;
    }
    try (var archive =
        new TarArchiveInputStream(
            new GZIPInputStream(Files.newInputStream(folder.resolve("input.tar.gz"))))) {
      for (TarArchiveEntry entry; (entry = archive.getNextEntry()) != null; ) {
        files.put(entry.getName(), archive.readAllBytes());
      }
    }
    return files;
  }

  Folder folder() {
    Folder folder = new Folder();
    folder.files.putAll(files);
    return folder;
  }

  Folder only(String glob) {
    Folder folder = folder();
    folder
        .files
        .keySet()
        .removeIf(
            file ->
                !FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(Path.of(file)));
    return folder;
  }

  List<String> texts(String key) {
    return expected.path(key).valueStream().map(JsonNode::asString).toList();
  }

  List<RankList> culprits() {
    return expected
        .path("culprit_ranks")
        .valueStream()
        .map(ranks -> RankList.of(ranks.valueStream().mapToInt(JsonNode::asInt).toArray()))
        .toList();
  }

  @Override
  public String toString() {
    return name;
  }
}
