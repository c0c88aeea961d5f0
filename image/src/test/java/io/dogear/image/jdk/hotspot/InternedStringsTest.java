package io.dogear.image.jdk.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InternedStringsTest {
  @Test
  void thisJvmsListingIsUnderstood() {
    assertThat(InternedStrings.list()).isNotNull();
  }
}
