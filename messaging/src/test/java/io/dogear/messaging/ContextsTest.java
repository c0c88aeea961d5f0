package io.dogear.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContextsTest {
  @Test
  void noTwoReservedContextsCanMatchEachOthersMessages() throws IllegalAccessException {
    List<Long> used = new ArrayList<>();
    for (Field reserved : Contexts.class.getFields()) {
      used.add(reserved.getLong(null));
      used.add(Contexts.ofCollectives(reserved.getLong(null)));
    }
    assertThat(used).isNotEmpty().doesNotHaveDuplicates();
  }
}
