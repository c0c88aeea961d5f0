package io.dogear.heaptests;

import io.dogear.image.jdk.hotspot.ImmutableCollectionSalt;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Code that the JIT has compiled with one salt in it follows the salt that a restore brings. */
class AdoptedSaltTest {
  @Test
  void aCompiledLoopOverASetChangesItsOrder(@TempDir Path directory) throws Exception {
    Jvms.run(directory, "-Xbatch -XX:-TieredCompilation", HotLoop.class);
  }

  /** Fails unless the opposite salt reverses a pair. */
  public static final class HotLoop {
    private static int firstOf(Set<Integer> set) {
      return set.iterator().next();
    }

    /** HotSpot drops all code at a JVM's first redefinition, and only some at later ones. */
    public static void main(String[] args) {
      Set<Integer> pair = Set.of(0, 1);
      for (int round = 0; round < 2; round++) {
        int before = 0;
        for (int i = 0; i < 50_000; i++) {
          before = firstOf(pair);
        }
        ImmutableCollectionSalt.adopt(ImmutableCollectionSalt.current() ^ 1);
        if (firstOf(pair) == before) {
          throw new AssertionError("the compiled loop has kept the old salt in round " + round);
        }
      }
    }
  }
}
