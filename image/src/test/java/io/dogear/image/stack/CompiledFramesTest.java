package io.dogear.image.stack;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.ImageRun;
import io.dogear.image.Probe;
import io.dogear.image.Programs;
import io.dogear.image.TestHost;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.SafepointHandler;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With one compiler switched off, a compiled frame can only be the other's. */
class CompiledFramesTest {
  private static final String SOURCE =
      """
      package p;
      import static io.dogear.image.Probe.*;
      public class Hot {
        record Point(int x, Object next) {}
        static long objects(int n) {
          Point point = new Point(n, new Point(n + 1, null));
          int[] array = {n, 2};
          stop();
          return point.x() + ((Point) point.next()).x() + array[0] + array[1];
        }
        static double boxes(int n) {
          Integer whole = n + 1000;
          Long wide = n + 2000L;
          Double real = n + 0.5;
          stop();
          return whole + wide + real;
        }
        static int locks(int n) {
          Point lock = new Point(n, null);
          synchronized (lock) { stop(); }
          return lock.x();
        }
        static void round(int n) { objects(n); boxes(n); locks(n); }
        public static void main(String[] args) {
          for (int i = 0; i < 30_000; i++) { round(i); }
          arm();
          round(7);
        }
      }
      """;
  private static final List<String> VALUES =
      List.of(
          "[Point[x=7, next=Point[x=8, next=null]], [7, 2]]",
          "[1007, 2007, 7.5]",
          "[Point[x=7, next=null], Point[x=7, next=null]]");

  @TempDir static Path directory;
  private static Path classes;

  @BeforeAll
  static void compile() throws Exception {
    classes = Programs.compile(directory, 25, Map.of("Hot", SOURCE));
  }

  @Test
  void c1FramesNeedNothingMaterialised() throws Exception {
    assertThat(frames("-XX:TieredStopAtLevel=1", false)).isEqualTo(VALUES);
  }

  @Test
  void c2FramesShowTheirObjectsBoxesAndLocks() throws Exception {
    assertThat(frames("-XX:-TieredCompilation", true)).isEqualTo(VALUES);
  }

  @Test
  void c2FramesAreWrongWithoutMaterialisation() throws Exception {
    List<String> frames = frames("-XX:-TieredCompilation", false);

    assertThat(frames.get(0)).isEqualTo("[null, null]");
    assertThat(frames.get(1)).contains("null");
    assertThat(frames.get(2)).contains("holds other locks");
  }

  private static List<String> frames(String compiler, boolean materialise) throws Exception {
    List<String> arguments = List.of(classes.toString(), "" + materialise);
    return Programs.java(directory, List.of("-Xbatch", compiler), Child.class, arguments)
        .lines()
        .toList();
  }

  /** Prints the references in the top frame at each stop. */
  static final class Child {
    static void main(String[] args) throws Throwable {
      Program program = Program.onClassPath(args[0], "p.Hot", List.of(), TestHost.INSTANCE);
      StackReader reader =
          Boolean.parseBoolean(args[1])
              ? new StackReader(program.loader())
              : new StackReader(program.loader(), () -> {});
      reader.warmUp(); // The self-test materialises, so it must not run at a stop.
      Probe.reset(false);
      ImageRun.newRank(
          _ -> {
            System.out.println(isCompiled() ? references(reader) : "interpreted");
            return SafepointHandler.Next.PROCEED_ARMED;
          });
      program.start();
    }

    private static boolean isCompiled() {
      return LiveFrame.WALKER.walk(
          frames ->
              frames
                  .filter(frame -> frame.getClassName().equals("p.Hot"))
                  .limit(1)
                  .allMatch(frame -> new LiveFrame(frame).isCompiled()));
    }

    private static String references(StackReader reader) {
      SavedStack stack;
      try {
        stack = reader.read(null, false);
      } catch (RetryAtNextCallException e) {
        return e.getMessage();
      }
      int top = stack.calls().size() - 1;
      int locals = stack.calls().get(top).site().method().equals("boxes") ? 3 : 2;
      List<Object> values = new ArrayList<>();
      for (int local = 1; local <= locals; local++) {
        values.add(stack.frame(top).referenceAt(local));
      }
      return Arrays.deepToString(values.toArray());
    }
  }
}
