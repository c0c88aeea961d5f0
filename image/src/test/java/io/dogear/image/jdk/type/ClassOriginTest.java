package io.dogear.image.jdk.type;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassOriginTest {
  @ParameterizedTest
  @ValueSource(strings = {"mpi.MPI", "mpjbuf.Buffer", "io.dogear.ckpt.declared.DeclaredState"})
  void theApiAndTheModulesAreDogears(String name) {
    assertThat(ClassOrigin.isInProductPackage(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Main",
        "mpi.examples.Ring",
        "io.dogear.Main",
        "io.dogear.examples.Heat",
        "io.dogear.imagery.Blur"
      })
  void neighbouringPackagesAreAPrograms(String name) {
    assertThat(ClassOrigin.isInProductPackage(name)).isFalse();
  }
}
