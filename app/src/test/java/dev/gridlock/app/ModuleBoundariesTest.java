package dev.gridlock.app;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toSet;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ModuleBoundariesTest {
  private static final String TEST_CLASSES =
      ModuleBoundariesTest.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains(TEST_CLASSES))
          .importPackages("dev.gridlock");

  @Test
  void dependenciesPointAtTheSimulator() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("simulator")
        .definedBy("dev.gridlock.simulator..")
        .layer("diagnostics")
        .definedBy("dev.gridlock.diagnostics..")
        .layer("runtime")
        .definedBy("dev.gridlock.runtime..")
        .layer("views")
        .definedBy("dev.gridlock.views..")
        .layer("app")
        .definedBy("dev.gridlock.app..")
        .whereLayer("diagnostics")
        .mayOnlyBeAccessedByLayers("app")
        .whereLayer("runtime")
        .mayOnlyBeAccessedByLayers("app")
        .whereLayer("views")
        .mayOnlyBeAccessedByLayers("app")
        .whereLayer("app")
        .mayNotBeAccessedByAnyLayer()
        .check(CLASSES);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.gridlock.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyTheRankerMakesFindingsAndReports() {
    // Rewriting only copies a report, with its texts redacted.
    noClasses()
        .that()
        .doNotHaveSimpleName("Ranker")
        .and()
        .doNotHaveSimpleName("Rewriting")
        .should()
        .callConstructorWhere(
            describe(
                "of a finding or a report",
                call ->
                    call.getTargetOwner().isEquivalentTo(Finding.class)
                        || call.getTargetOwner().isEquivalentTo(Report.class)))
        .check(CLASSES);
  }

  @Test
  void onlyControlsAndTheWorkbenchSeeJavaFx() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.gridlock.views.fx..", "dev.gridlock.app.workbench..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("javafx..")
        .check(CLASSES);
  }

  @Test
  void theHeadlessRuntimeHasEveryModuleThatTheCommandsUse() throws IOException {
    Path list = Path.of(System.getProperty("gridlock.root"), "packaging", "headless-modules");
    List<String> shipped = Files.readAllLines(list);
    Set<String> missing =
        ModuleFinder.ofSystem().findAll().stream()
            .map(ModuleReference::descriptor)
            .filter(module -> !shipped.contains(module.name()))
            .flatMap(module -> module.packages().stream())
            .collect(toSet());
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.gridlock.views.fx..", "dev.gridlock.app.workbench..")
        .should()
        .dependOnClassesThat(
            describe(
                "are in no module of " + list, type -> missing.contains(type.getPackageName())))
        .check(CLASSES);
  }

  @Test
  void onlyTheRuntimeCallsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.gridlock.runtime..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jcuda..")
        .orShould()
        .dependOnClassesThat()
        .haveFullyQualifiedName("java.lang.foreign.Linker")
        .check(CLASSES);
  }
}
