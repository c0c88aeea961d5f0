package io.dogear.files.jdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class IoReachabilityTest {
  @Test
  void aClassThatComputesAndPrintsNeedsNoWatch() throws IOException {
    assertThat(
            reaches(
                new Object() {
                  @Override
                  public String toString() {
                    System.out.printf("%d%n", List.of(1L).stream().map(n -> n + 1).count());
                    return "at " + System.nanoTime() + 1e300;
                  }
                }))
        .isFalse();
  }

  @Test
  void filesThatTheJdkOpensOnAClassesBehalfCount() throws IOException {
    assertThat(
            reaches(
                new Callable<Object>() {
                  @Override
                  public Object call() throws IOException {
                    return new PrintStream("name", UTF_8);
                  }
                }))
        .isTrue();
    assertThat(
            reaches(
                new Callable<Object>() {
                  @Override
                  public Object call() {
                    return Logger.getGlobal();
                  }
                }))
        .isTrue();
    assertThat(
            reaches(
                new Callable<Object>() {
                  @Override
                  public Object call() throws ReflectiveOperationException {
                    return Class.forName("java.io.FileWriter")
                        .getConstructor(String.class)
                        .newInstance("name");
                  }
                }))
        .isTrue();
  }

  private static boolean reaches(Object sample) throws IOException {
    String name = "/" + sample.getClass().getName().replace('.', '/') + ".class";
    try (InputStream in = IoReachabilityTest.class.getResourceAsStream(name)) {
      return IoReachability.canReachIo(in.readAllBytes());
    }
  }
}
