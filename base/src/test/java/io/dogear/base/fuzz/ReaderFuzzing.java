package io.dogear.base.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Feeds a reader damaged input. It may accept it or refuse it, but may not fail in another way, nor
 * allocate out of proportion to the input. Seeded mutations run by default, and Jazzer under {@code
 * .ci/fuzz}, which finds each subclass by the name {@code *FuzzTest}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ReaderFuzzing {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int MUTANTS = Boolean.getBoolean("dogear.full") ? 200_000 : 3_000;
  private static final long BASE_ALLOWANCE_BYTES = 4 << 20;
  private static final long ALLOWANCE_PER_INPUT_BYTE = 1024;

  /** Valid inputs. */
  protected abstract List<byte[]> seeds();

  /** Reads an input, or throws {@link DamagedDataException} or {@link RestartRefusedException}. */
  protected abstract void read(byte[] input);

  @BeforeAll
  protected void theSeedsAreAccepted() {
    seeds().forEach(this::read);
  }

  @Test
  protected void seededMutantsAreReadOrRefused() {
    assertThat(readMutants())
        .as("some are refused, and some get through")
        .isBetween(1, MUTANTS - 1);
  }

  /** Returns how many were refused. */
  final int readMutants() {
    Random random = new Random(1);
    List<byte[]> seeds = seeds();
    int refused = 0;
    for (int i = 0; i < MUTANTS; i++) {
      refused += check(mutate(seeds.get(i % seeds.size()), random)) ? 1 : 0;
    }
    return refused;
  }

  @Tag("fuzz")
  @MethodSource("seeds")
  @FuzzTest(maxDuration = "30s")
  protected void whateverJazzerFindsIsReadOrRefused(byte[] input) {
    if (input != null) {
      check(input);
    }
  }

  private boolean check(byte[] input) {
    long allowance = BASE_ALLOWANCE_BYTES + ALLOWANCE_PER_INPUT_BYTE * input.length;
    // A first reading may also pay for loading and instrumenting classes.
    for (int reading = 0; reading < 2; reading++) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      boolean refused = isRefused(input);
      if (THREADS.getCurrentThreadAllocatedBytes() - before <= allowance) {
        return refused;
      }
    }
    throw new AssertionError("allocated too much for " + HexFormat.of().formatHex(input));
  }

  private boolean isRefused(byte[] input) {
    try {
      read(input.clone());
      return false;
    } catch (DamagedDataException | RestartRefusedException e) {
      return true;
    } catch (RuntimeException | VirtualMachineError e) {
      throw new AssertionError("failed on " + HexFormat.of().formatHex(input), e);
    }
  }

  private static byte[] mutate(byte[] seed, Random random) {
    byte[] mutant = seed.clone();
    for (int changes = 1 + random.nextInt(3); changes > 0 && mutant.length > 0; changes--) {
      int at = random.nextInt(mutant.length);
      switch (random.nextInt(8)) {
        case 0 -> mutant = Arrays.copyOf(mutant, at);
        case 1 -> Arrays.fill(mutant, at, Math.min(at + 8, mutant.length), (byte) -1);
        case 2 -> mutant[at] = 0;
        case 3 -> mutant[at] = Byte.MAX_VALUE;
        default -> mutant[at] ^= (byte) (1 << random.nextInt(8));
      }
    }
    return mutant;
  }
}
