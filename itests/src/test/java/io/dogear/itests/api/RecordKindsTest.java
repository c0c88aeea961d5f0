package io.dogear.itests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import mpi.UserFunction;
import org.junit.jupiter.api.Test;

/** The tables of kinds are text, so the compiler does not check them. */
class RecordKindsTest {
  @Test
  void everyLineGivesABlankOfItsClassAndKind() throws Exception {
    List<String[]> rows = rows();
    assertThat(rows.stream().map(row -> row[0])).hasSizeGreaterThan(100).doesNotHaveDuplicates();
    for (String[] row : rows) {
      Class<?> type = Class.forName(row[1]);
      // Loading the old kind of session would change the session of this JVM for good.
      if (!Modifier.isAbstract(type.getModifiers()) && !row[0].equals("mpi.session/1")) {
        Object blank = RecordKinds.blank(row[0]);
        assertThat(blank).as(row[0]).isExactlyInstanceOf(type);
        assertThat(RecordKinds.recordOf(blank).recordKind()).isEqualTo(row[0]);
      }
    }
  }

  @Test
  void everyPredefinedHandleIsLoadedInPlace() throws Exception {
    for (var field : MPI.class.getFields()) {
      if (!field.getType().isPrimitive()) {
        Object handle = field.get(null);
        String kind = RecordKinds.recordOf(handle).recordKind();
        assertThat(RecordKinds.blank(kind)).as(field.getName()).isSameAs(handle);
      }
    }
  }

  @Test
  void everyApiClassSavesWithoutShowingHow() throws Exception {
    RecordWriter ignoring = proxy(RecordWriter.class, null);
    for (String[] row : rows()) {
      Class<?> type = Class.forName(row[1]);
      if (row[1].startsWith("mpi") && Modifier.isPublic(type.getModifiers())) {
        assertThat(Stateful.class.isAssignableFrom(type)).as(row[1]).isFalse();
        assertThat(type.getMethods()).noneMatch(method -> method.getName().endsWith("Record"));
        if (!Modifier.isAbstract(type.getModifiers())) {
          RecordKinds.recordOf(RecordKinds.blank(row[0])).saveRecord(ignoring);
        }
      }
    }
  }

  @Test
  void aProgramsSubclassHasTheKindOfWhatItExtends() {
    assertThat(RecordKinds.recordOf(new Status() {}).recordKind()).isEqualTo("mpi.status/1");
    assertThat(RecordKinds.recordOf(new UserFunction() {}).recordKind())
        .isEqualTo("mpi.function/1");
    assertThat(RecordKinds.recordOf(new MPIException() {}).recordKind())
        .isEqualTo("mpi.exception/1");
    assertThat(RecordKinds.isRecord(RuntimeException.class)).isFalse();
  }

  @Test
  void anUnknownOrAbstractKindHasNoBlank() {
    assertThat(RecordKinds.blank("mpi.status/99")).isNull();
    assertThat(RecordKinds.blank("mpi.function/1")).isNull();
  }

  @Test
  void whatARecordThrowsIsNotWrapped() {
    RuntimeException damage = new IllegalArgumentException();
    RecordReader failing = proxy(RecordReader.class, damage);
    assertThatThrownBy(() -> RecordKinds.recordOf(new Status()).loadRecord(failing))
        .isSameAs(damage);
  }

  private static <T> T proxy(Class<T> type, RuntimeException failure) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, _, _) -> {
              if (failure != null) {
                throw failure;
              }
              return null;
            }));
  }

  static List<String[]> rows() throws IOException {
    List<String[]> rows = new ArrayList<>();
    ClassLoader loader = RecordKinds.class.getClassLoader();
    for (URL table : Collections.list(loader.getResources(RecordKinds.TABLE))) {
      try (InputStream in = table.openStream()) {
        new String(in.readAllBytes(), UTF_8)
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .forEach(line -> rows.add(line.split(" +", -1)));
      }
    }
    return rows;
  }
}
