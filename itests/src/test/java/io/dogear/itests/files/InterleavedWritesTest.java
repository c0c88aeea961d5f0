package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class InterleavedWritesTest {
  @TempDir Path temp;

  @Test
  void piecesThatDogearWritesForTheProgramAreUndone() throws IOException {
    int batches = Boolean.getBoolean("dogear.full") ? 32 : 2;
    try (Job job = new Job(temp, 2, InterleavedWriter.class, "" + batches, "4")) {
      Path fail = Files.createFile(temp.resolve("fail"));
      job.run().expect(1);
      Files.delete(fail);
      assertThat(job.run().expect(0).err()).contains("resuming from checkpoint 1", "rolled back");
    }
    int[] expected = new int[batches << 16];
    Arrays.fill(expected, 4);
    int[] found = new int[(int) Files.size(temp.resolve("counts")) / Integer.BYTES];
    ByteBuffer.wrap(Files.readAllBytes(temp.resolve("counts"))).asIntBuffer().get(found);
    assertThat(Arrays.mismatch(found, expected)).isEqualTo(-1);
  }
}
