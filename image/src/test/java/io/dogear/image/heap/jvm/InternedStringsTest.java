package io.dogear.image.heap.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InternedStringsTest {
  @Test
  void thisJvmsListingIsUnderstood() {
    assertThat(InternedStrings.list()).isNotNull();
  }
}
