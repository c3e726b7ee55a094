package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.catalogue.LogSignature;
import dev.gridlock.diagnostics.catalogue.LogSignature.Printer;
import dev.gridlock.diagnostics.catalogue.LogSignature.Role;
import dev.gridlock.diagnostics.catalogue.Match;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogueTest {
  private static final Catalogue CATALOGUE = Catalogue.installed(Map.of());

  @TempDir Path folder;

  @Test
  void everyRowIsTheBestForItsExample() {
    SoftAssertions softly = new SoftAssertions();
    for (LogSignature row : CATALOGUE.rows()) {
      boolean aside = row.role() == Role.INFORMATION;
      softly
          .assertThat(
              CATALOGUE
                  .matches(
                      row.example(), other -> aside == (other.role() == Role.INFORMATION), null)
                  .findFirst()
                  .map(match -> match.row().id()))
          .contains(row.id());
    }
    softly.assertAll();
  }

  @Test
  void everyExampleOfAFaultGetsAFindingAndNoHarmlessOneDoes() {
    SoftAssertions softly = new SoftAssertions();
    for (LogSignature row : CATALOGUE.rows()) {
      Optional<Report> report = new Folder().with("log", row.example() + "\n").reportIfAny();
      boolean found = report.filter(any -> !any.findings().isEmpty()).isPresent();
      if (row.role() == Role.HARMLESS) {
        softly.assertThat(found).as(row.id()).isFalse();
      } else if (row.role() == Role.CAUSE
          || row.role() == Role.TIMEOUT
          || (row.role() == Role.CONSEQUENCE && row.emitter() != Printer.KERNEL)) {
        softly.assertThat(found).as(row.id()).isTrue();
      }
    }
    softly.assertAll();
  }

  @Test
  void gridlocksRowsPassTheChecksOfAUsersAndNameTheirSource() throws IOException {
    try (Stream<Path> files =
        Files.list(
            Path.of(
                System.getProperty("gridlock.root"),
                "diagnostics/src/main/resources/dev/gridlock/diagnostics/catalogue"))) {
      for (Path file : files.toList()) {
        assertThat(with(file).rows()).as("%s", file).hasSameSizeAs(CATALOGUE.rows());
      }
    }
    assertThat(CATALOGUE.rows()).allMatch(row -> !row.source().isBlank());
  }

  @Test
  void aUsersRowGoesFirst() throws IOException {
    Match match =
        with("""
             "text": "CUDA error", "pattern": "on (?P<rack>r\\\\d+)", "example": "CUDA error on r1"
             """)
            .match("CUDA error: an illegal memory access was encountered on r12")
            .orElseThrow();
    assertThat(match.meaning()).isEqualTo("Rack r12 is down.");
  }

  @Test
  void aPatternThatWouldBacktrackForEverEnds() throws IOException {
    Catalogue catalogue =
        with("\"text\": \"aaaa\", \"pattern\": \"^(a+)+(a*)*b\", \"example\": \"aaaab\"");
    assertThat(catalogue.match("a".repeat(2000))).isEmpty();
  }

  @Test
  void aMistakeNamesItsLineAndField() {
    Map.of(
            "\"text\": \"ab\", \"example\": \"ab\"", "`text` must be 4 or more",
            "\"text\": \"abcd\", \"example\": \"other\"", "`example` does not fit",
            "\"text\": \"abcd\", \"pattern\": \"(\", \"example\": \"abcd\"",
                "`pattern` is not in RE2's syntax",
            "\"text\": \"abcd\", \"pattern\": \"((a{999}){999}){999}\", \"example\": \"abcd\"",
                "`pattern` is too large",
            "\"text\": \"abcd\", \"blames\": \"peer\", \"example\": \"abcd\"", "a group named peer",
            "\"text\": \"abcd\", \"fact\": \"job-size\", \"example\": \"abcd\"",
                "`fact` is only for",
            "\"text\": \"abcd\", \"remdy\": \"x\", \"example\": \"abcd\"", "remedy")
        .forEach(
            (fields, complaint) ->
                assertThatThrownBy(() -> with(fields))
                    .isInstanceOf(InputException.class)
                    .hasMessageContainingAll("rows.json:1", complaint));
  }

  private Catalogue with(String fields) throws IOException {
    return with(
        Files.writeString(
            folder.resolve("rows.json"),
            "{\"version\": 1, \"signatures\": [{\"id\": \"ours\", \"meaning\": \"Rack {rack} is down.\", "
                + fields
                + "}]}"));
  }

  private static Catalogue with(Path file) {
    return Catalogue.installed(Map.of("GRIDLOCK_SIGNATURES", file.toString()));
  }
}
