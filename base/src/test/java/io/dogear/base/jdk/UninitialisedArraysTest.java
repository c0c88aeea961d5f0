package io.dogear.base.jdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UninitialisedArraysTest {
  @ParameterizedTest
  @ValueSource(
      classes = {
        boolean.class,
        byte.class,
        char.class,
        short.class,
        int.class,
        long.class,
        float.class,
        double.class
      })
  void smallAndLargeArraysHaveTheirTypeAndLength(Class<?> element) {
    for (int length : new int[] {0, 3, (1 << 21) + 1}) {
      Object array = UninitialisedArrays.of(element, length);
      assertThat(array.getClass()).isEqualTo(element.arrayType());
      assertThat(Array.getLength(array)).isEqualTo(length);
    }
  }
}
