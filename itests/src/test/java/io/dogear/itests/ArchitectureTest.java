package io.dogear.itests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.dogear", "mpi");

  @Test
  void dependenciesPointDownwardsOnly() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("datatype")
        .definedBy("io.dogear.datatype..")
        .layer("messaging")
        .definedBy("io.dogear.messaging..", "mpi..")
        .layer("ckpt")
        .definedBy("io.dogear.ckpt..")
        .layer("recovery")
        .definedBy("io.dogear.recovery..")
        .whereLayer("datatype")
        .mayNotAccessAnyLayer()
        .whereLayer("messaging")
        .mayOnlyAccessLayers("datatype")
        .whereLayer("ckpt")
        .mayOnlyAccessLayers("datatype", "messaging")
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycles() {
    slices().matching("io.dogear.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theEngineKnowsNoFilesAndNoThreads() {
    noClasses()
        .that()
        .resideInAnyPackage("..messaging.engine..", "..messaging.collective..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.util.concurrent..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheTestKitKnowsJUnit() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.dogear.testkit..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.junit..")
        .check(PRODUCT);
  }

  @Test
  void theLibrariesPrintNothing() {
    noClasses()
        .that()
        .resideInAnyPackage("io.dogear.datatype..", "io.dogear.messaging..", "io.dogear.ckpt..")
        .and()
        .resideOutsideOfPackages("io.dogear.image.environment..", "io.dogear.messaging.plain")
        .should(ACCESS_STANDARD_STREAMS)
        .check(PRODUCT);
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
        .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
  }
}
