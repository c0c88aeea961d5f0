package io.dogear.image.jdk.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.RawFields;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the rule for the JDK's classes against the JDK that runs the test. */
@Tag("slow")
class JvmBoundClassesTest {
  private static JdkBytecode jdk;

  @BeforeAll
  static void readTheJdk() throws IOException {
    jdk = new JdkBytecode();
  }

  @Test
  void noCopiedFieldLooksLikeAHandleUnlessItHasBeenReviewed() throws IOException {
    List<String> reviewed = reviewed();
    Map<String, String> copied = new TreeMap<>(jdk.suspects());
    copied.keySet().removeIf(field -> !isCopied(field));
    copied.keySet().removeIf(field -> reviewed.stream().anyMatch(field::matches));
    assertThat(copied.entrySet().stream().map(entry -> "\n" + entry).toList())
        .as("name the class in JvmBoundClasses, or the field in harmless-fields.txt")
        .isEmpty();
  }

  @Test
  void theSearchFindsHandlesOfEachKind() {
    assertThat(jdk.suspects())
        .containsKeys(
            "java.io.FileDescriptor#fd",
            "java.io.ObjectStreamClass$FieldReflector#readKeys",
            "java.lang.ClassValue#hashCodeForCache",
            "java.lang.ProcessHandleImpl#pid",
            "java.util.zip.Inflater$InflaterZStreamRef#address",
            "sun.nio.fs.UnixDirectoryStream#dp");
  }

  /** Reflection hides some fields, and a copy would lack them. */
  @Test
  void noCopiedClassHidesAField() {
    Class<?> reflection = JdkInternals.type("jdk.internal.reflect.Reflection");
    long filters = RawFields.staticOffset(reflection, "fieldFilterMap");
    Map<?, ?> hidden = (Map<?, ?>) RawFields.reference(reflection, filters);
    assertThat(hidden.containsKey(Module.class)).isTrue();
    assertThat(hidden.keySet())
        .filteredOn(type -> FieldCopyPolicy.admits((Class<?>) type))
        .isEmpty();
  }

  @Test
  void everyNameInTheListIsInTheJdk() {
    assertThat(JvmBoundClasses.names())
        .filteredOn(name -> !jdk.classes().contains(name))
        .filteredOn(name -> jdk.classes().stream().noneMatch(each -> each.startsWith(name + ".")))
        .isEmpty();
  }

  @Test
  void theListOfExceptionsIsTheShortOne() {
    assertThat(jdk.classes().stream().filter(JvmBoundClasses::isNamed).count())
        .isLessThan(jdk.classes().size() / 4);
  }

  private static boolean isCopied(String suspect) {
    String[] words = suspect.split("#", -1);
    if (JvmBoundClasses.isNamed(words[0]) || !jdk.classes().contains(words[0])) {
      return false;
    }
    Class<?> type = JdkInternals.type(words[0]);
    FieldLayout layout = FieldLayout.of(type);
    return FieldCopyPolicy.admits(type)
        && IntStream.range(0, layout.size())
            .anyMatch(i -> layout.field(i).getName().equals(words[1]));
  }

  private static List<String> reviewed() throws IOException {
    try (InputStream in = JvmBoundClassesTest.class.getResourceAsStream("harmless-fields.txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .flatMap(line -> Arrays.stream(line.split(" ")))
          .map(name -> name.replace(".", "\\.").replace("$", "\\$").replace("*", ".*"))
          .toList();
    }
  }
}
