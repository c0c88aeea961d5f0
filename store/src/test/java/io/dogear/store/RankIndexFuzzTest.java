package io.dogear.store;

import io.dogear.base.encoding.Framing;
import io.dogear.base.fuzz.ReaderFuzzing;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads an index, and then the blocks that it points at, which passes through native memory. */
class RankIndexFuzzTest extends ReaderFuzzing {
  private static final int FILE_BYTES = 20_000;

  private final SimulatedFiles disk = new SimulatedFiles();

  RankIndexFuzzTest() throws IOException {
    for (long file = 1; file <= 2; file++) {
      disk.create(files().path(file), new byte[FILE_BYTES], false);
    }
  }

  private RankFiles files() {
    return new RankFiles(disk, SimulatedFiles.ROOT, 0);
  }

  @Override
  protected List<byte[]> seeds() {
    PartMap part = new PartMap();
    for (int block = 0; block < 4; block++) {
      int bytes = block == 1 ? 100 : StorageBlocks.BYTES;
      int checksum = Framing.checksum(ByteBuffer.allocate(bytes));
      part.add(1 + block / 2, (long) block * StorageBlocks.BYTES, bytes, checksum);
    }
    Map<Long, Long> files = new TreeMap<>(Map.of(1L, (long) FILE_BYTES, 2L, (long) FILE_BYTES));
    return List.of(new RankIndex(files, Map.of("heap", part)).toBytes());
  }

  @Override
  protected void read(byte[] input) {
    RankIndex.fromBytes(input, "the index")
        .parts()
        .forEach(
            (name, part) -> {
              try (StoredPart reader = new StoredPart(name, part, files())) {
                reader.verify();
              }
            });
  }
}
