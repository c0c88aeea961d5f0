package io.dogear.image.heap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.store.part.MemoryParts;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

/** A heap that reflects on Dogear's own classes, as Groovy's does, survives their renaming. */
class PlaceholderTest {
  @Test
  void aClassAndAMethodComeBackAsTheyWereOrElseAsPlaceholders() throws Exception {
    Object[] found = {ObjectTable.class, ObjectTable.class.getDeclaredMethod("size")};
    MemoryParts parts = Heaps.save(found);
    assertThat(Heaps.restore(parts)).isEqualTo(found);

    String header = new String(parts.contents().get(HeapFormat.HEADER), ISO_8859_1);
    String renamed = header.replace(stored("ObjectTable"), stored("ObjectTabby"));
    parts.contents().put(HeapFormat.HEADER, renamed.getBytes(ISO_8859_1));
    // A resumed job saves its placeholders again.
    Object[] restored = Heaps.copy((Object[]) Heaps.restore(parts));

    assertThat(((Class<?>) restored[0]).getName()).isEqualTo("io.dogear.image.heap.ObjectTabby");
    assertThat(((Method) restored[1]).getName()).isEqualTo("member");
  }

  /** A record stores each letter doubled, in two groups of seven bits. */
  private static String stored(String letters) {
    StringBuilder bytes = new StringBuilder();
    letters.chars().forEach(letter -> bytes.append((char) (2 * letter | 0x80)).append((char) 1));
    return bytes.toString();
  }
}
