package io.dogear.image.jdk.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameSupportCheckTest {
  @Test
  void thisJvmPasses() {
    assertThat(FrameSupportCheck.objection()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "java.vm.name, Eclipse OpenJ9 VM, not a 64-bit HotSpot",
    "java.specification.version, 26, this release",
    "jdk.internal.vm.ci.enabled, true, JVMCI"
  })
  void anUnknownJvmIsRefused(String property, String value, String reason) {
    assertThat(
            FrameSupportCheck.objection(
                name -> name.equals(property) ? value : System.getProperty(name)))
        .contains(reason, "Use an OpenJDK 25");
  }
}
