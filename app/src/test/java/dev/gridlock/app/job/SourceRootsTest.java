package dev.gridlock.app.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.trace.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceRootsTest {
  @TempDir Path folder;

  private Path file(String name) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), "\uFEFFfirst\r\nsecond\r\n").toRealPath();
  }

  private Optional<Path> find(String cited) {
    return new SourceRoots(List.of(folder.resolve("job")))
        .find(cited)
        .map(SourceRoots.SourceFile::path);
  }

  @Test
  void aFileIsKnownByTheEndOfItsPath() throws IOException {
    Path model = file("job/code/net/model.py");
    assertThat(find("/cluster/run/net/model.py")).contains(model);
    assertThat(find("model.py")).contains(model);
    assertThat(find("/cluster/run/other/model.py")).isEmpty();
    file("job/code/old/model.py");
    assertThat(find("model.py")).as("two fit").isEmpty();
    file("job/utils.py");
    assertThat(find("/venv/site-packages/torch/nn/utils.py")).isEmpty();
  }

  @Test
  void nothingOutsideTheRootsIsRead() throws IOException {
    Path outside = file("private.py");
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("job")).resolve("link.py"), outside);
    Files.createSymbolicLink(folder.resolve("job/notes.py"), file("job/notes.txt"));
    Files.createDirectory(folder.resolve("job/folder.py"));
    assertThat(
            Stream.of(
                    outside.toString(),
                    "../private.py",
                    "link.py",
                    "notes.txt",
                    "notes.py",
                    "folder.py",
                    "a\0.py")
                .map(this::find))
        .allMatch(Optional::isEmpty);
  }

  @Test
  void anotherVersionIsNoticed() throws IOException {
    file("job/a.py");
    var found = new SourceRoots(List.of(folder.resolve("job"))).find("a.py").orElseThrow();
    assertThat(found.contradicts(Location.of("a.py", 1, "  first"))).isFalse();
    assertThat(found.contradicts(Location.of("a.py", 2, "first"))).isTrue();
    assertThat(found.contradicts(Location.of("a.py", 3))).isTrue();
  }

  @Test
  void anEditorGetsTheFileAsOneArgument() {
    Path odd = Path.of("/a b/$(x); {line}'.py");
    assertThat(ExternalEditor.arguments("'/opt/my editor' --goto {file}:{line}", odd, 7))
        .containsExactly("/opt/my editor", "--goto", odd + ":7");
    assertThatThrownBy(() -> ExternalEditor.open("{file}", odd, 1))
        .isInstanceOf(InputException.class);
  }
}
