package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.messaging.dialect.ArgumentConvention;
import io.dogear.messaging.dialect.ArgumentUse;
import io.dogear.messaging.dialect.MpiUsageScan;
import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(JobsExtension.class)
class ArgumentsTest {
  /** Makes each program that calls it one of the mpiJava dialect. */
  static final class Work {
    static void use(Object value) {
      System.out.println(MPI.COMM_WORLD.Rank() + ": " + value);
    }

    static String at(String[] words, int index) {
      return words[index];
    }
  }

  static final class Options {
    private final String[] words;

    Options(String[] words) {
      this.words = words;
    }

    String first() {
      return words[0];
    }
  }

  static final class First {
    static void main(String[] args) {
      Work.use(args[0]);
      MPI.Init(args);
    }
  }

  static final class Fourth {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(args[3]);
    }
  }

  static final class FromInit {
    static void main(String[] args) {
      args = MPI.Init(args);
      Work.use(args[0]);
    }
  }

  static final class Last {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(args[args.length - 1]);
    }
  }

  static final class Four {
    static void main(String[] args) {
      MPI.Init(args);
      int i = 0;
      Work.use(args[i++] + args[i++] + args[i++] + args[i]);
    }
  }

  static final class RankAndFourth {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(args[0] + args[3]);
    }
  }

  static final class Defaulted {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(args.length > 0 ? args[0] : "none");
    }
  }

  static final class Tail {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(Arrays.copyOfRange(args, 3, args.length));
    }
  }

  static final class LoopFromFourth {
    static void main(String[] args) {
      MPI.Init(args);
      for (int i = 3; i < args.length; i++) {
        Work.use(args[i]);
      }
    }
  }

  static final class Printed {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(Arrays.toString(args));
      Work.use(Work.at(args, 3));
    }
  }

  static final class Lambda {
    static void main(String[] args) {
      MPI.Init(args);
      long wide = System.nanoTime();
      Runnable task = () -> Work.use(wide + args[1]);
      task.run();
    }
  }

  static final class InField {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(new Options(args).first());
    }
  }

  static final class Scanned {
    static void main(String[] args) {
      MPI.Init(args);
      for (String word : args) {
        Work.use(word);
      }
    }
  }

  static final class Forgotten {
    static void main(String[] args) {
      MPI.Init(args);
      Work.use(args[0]);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "First, 1, PLAIN, true",
    "Fourth, 1, MPJ, true",
    "FromInit, 1, MPJ, true",
    "Last, 1, MPJ, true",
    "Four, 4, PLAIN, true",
    "RankAndFourth, 1, MPJ, true",
    "Defaulted, 0, PLAIN, true",
    "Tail, 2, MPJ, true",
    "LoopFromFourth, 2, MPJ, true",
    "Printed, 1, MPJ, true",
    "Lambda, 2, PLAIN, true",
    "InField, 1, PLAIN, true",
    "Scanned, 2, PLAIN, false",
    "Forgotten, 0, PLAIN, false",
  })
  void theClassFilesShowTheConvention(
      String program, int given, ArgumentConvention convention, boolean certain) {
    MpiUsageScan survey =
        MpiUsageScan.of(ArgumentsTest.class.getName() + "$" + program, ArgumentsTest::read);
    assertThat(survey.arguments(given)).isEqualTo(new ArgumentUse.Guess(convention, certain));
  }

  /** Shows all of its arguments, after a checkpoint point. */
  static final class Shown {
    static void main(String[] args) {
      MPI.Init(args);
      DeclaredState state = DeclaredState.open();
      state.point();
      Work.use(List.of(args));
      MPI.Finalize();
    }
  }

  @Test
  void aGuessNamesTheOptionAndAJobKeepsWhatItWasGiven(Jobs jobs) {
    Job guessed = jobs.of(1, Shown.class, "40");
    assertThat(guessed.run().expect(0).err()).contains("args[0]", "--arguments mpj");
    assertThat(guessed.output(0)).isEqualTo("0: [40]\n");

    Job told = jobs.of(1, Shown.class, "40");
    String first = told.run("--arguments", "mpj", "--at", "0:2:stop").expect(75).err();
    assertThat(first + told.run().expect(0).err()).doesNotContain("--arguments");
    assertThat(told.events("resuming")).hasSize(1);
    assertThat(told.output(0)).isEqualTo("0: [0, 1, smpdev, 40]\n");
  }

  private static byte[] read(String internalName) {
    try (InputStream in = ArgumentsTest.class.getResourceAsStream("/" + internalName + ".class")) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
