package io.dogear.itests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.messaging.dialect.Linkage;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import mpi.CartComm;
import mpi.Cartcomm;
import mpi.GraphComm;
import mpi.Graphcomm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiled programs link by exact descriptors, so these compare return and field types too. */
class SignaturesTest {
  @ParameterizedTest
  @ValueSource(strings = {"open-mpi.txt", "mpj-express.txt"})
  void everyMemberInScopeLinksAndTheOthersAreAbsent(String listing) throws IOException {
    List<String> lines = lines(listing);
    assertThat(lines).hasSizeGreaterThan(200);
    assertThat(differences(lines)).isEmpty();
  }

  @Test
  void aWrongListingIsNoticed() {
    assertThat(differences(List.of("mpi.Comm", "  long Rank()", "  -int Size()", "-mpi.Op")))
        .containsExactly("mpi.Comm long Rank()", "mpi.Comm -int Size()", "-mpi.Op");
  }

  @ParameterizedTest
  @ValueSource(strings = {"open-mpi.txt", "mpj-express.txt"})
  void whateverAProgramCanHoldCanBeSaved(String listing) throws IOException {
    // Only the subclasses of Comm have objects, and no program can add one.
    assertThat(
            lines(listing).stream()
                .filter(line -> line.matches("mpi\\.(?!(MPI|Comm|Freeable)$).*")))
        .isNotEmpty()
        .isSubsetOf(RecordKindsTest.rows().stream().map(row -> row[1]).toList());
  }

  @Test
  void classesThatDifferOnlyByCaseAreBuiltApart() {
    assertThat(home(Cartcomm.class)).isNotEqualTo(home(CartComm.class));
    assertThat(home(Graphcomm.class)).isNotEqualTo(home(GraphComm.class));
    assertThat(Cartcomm.class.getResource("Cartcomm.class").toString()).contains("mpj");
  }

  private static String home(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().toString();
  }

  private static List<String> lines(String listing) throws IOException {
    try (InputStream in = SignaturesTest.class.getResourceAsStream(listing)) {
      return new String(in.readAllBytes(), UTF_8).lines().filter(l -> !l.startsWith("#")).toList();
    }
  }

  private static List<String> differences(List<String> listing) {
    List<String> differences = new ArrayList<>();
    String owner = "";
    Set<String> members = Set.of();
    for (String line : listing) {
      boolean wanted = !line.strip().startsWith("-");
      String entry = line.strip().substring(wanted ? 0 : 1);
      if (line.startsWith(" ")) {
        if (members.contains(asLoaded(owner, entry)) != wanted) {
          differences.add(owner + " " + line.strip());
        }
      } else {
        owner = entry;
        members = members(find(owner));
        if ((find(owner) != null) != wanted) {
          differences.add(line);
        }
      }
    }
    return differences;
  }

  /** A member as a class refers to it once Dogear's loader has seen that class. */
  private static String asLoaded(String owner, String member) {
    String[] words = member.split(" ", -1);
    if (words.length != 3 || member.contains("(")) {
      return member;
    }
    String fixed =
        Linkage.fieldDescriptor(owner.replace('.', '/'), words[2], "Lmpi/" + words[1] + ";");
    return words[0] + " " + fixed.replaceAll("Lmpi/|;", "") + " " + words[2];
  }

  private static Class<?> find(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  private static Set<String> members(Class<?> type) {
    Set<String> members = new HashSet<>();
    if (type == null) {
      return members;
    }
    Arrays.stream(type.getConstructors()).forEach(c -> members.add("new" + parameters(c)));
    for (Field field : type.getFields()) {
      members.add(prefix(field, field.getType()));
    }
    List<Method> methods = new ArrayList<>(List.of(type.getMethods()));
    Arrays.stream(type.getDeclaredMethods())
        .filter(method -> Modifier.isProtected(method.getModifiers()))
        .forEach(methods::add);
    for (Method method : methods) {
      members.add(prefix(method, method.getReturnType()) + parameters(method));
    }
    return members;
  }

  private static String prefix(Member member, Class<?> type) {
    String scope = Modifier.isStatic(member.getModifiers()) ? "static " : "";
    return scope + name(type) + " " + member.getName();
  }

  private static String parameters(Executable executable) {
    return Arrays.stream(executable.getParameterTypes())
        .map(SignaturesTest::name)
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String name(Class<?> type) {
    return type.getTypeName().replaceFirst("^(java\\.lang|java\\.nio|mpi)\\.", "");
  }
}
