package io.dogear.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.PartMap.Extent;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.local.LocalLayout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that one rank has in a committed checkpoint, for a new checkpoint to reuse.
 *
 * <p>A checksum only suggests a block; it is reused when its bytes on disk equal the new ones. So
 * neither a collision nor damage to the base is ever handed on, and a base that can't be read only
 * costs a full write.
 */
final class BaseBlocks implements Closeable {
  /** How many of the base's files a rank may link, besides its new file. */
  static final int MAX_LINKS = 7;

  /** Fewer reused bytes than this are copied, and their file is not linked. */
  private static final long MIN_LINKED_BYTES = 64 << 10;

  private static final int MAX_NAME_BYTES = 255;

  private final FileLayer disk;
  private final RankFiles files;

  // Blocks are numbered through all parts.
  private final List<Extent> extents = new ArrayList<>();
  private final int[] firstBlocks;
  private final int[] checksums;

  /** One more than the first block with each checksum, by open addressing. */
  private final int[] table;

  private final BitSet reused = new BitSet();
  private final Map<Long, Long> reusedBytes = new HashMap<>();
  private int expected;
  private boolean unreadable;

  private BaseBlocks(FileLayer disk, RankFiles files, RankIndex index) {
    this.disk = disk;
    this.files = files;
    int blocks = 0;
    for (PartMap part : index.parts().values()) {
      extents.addAll(part.extents());
      blocks += part.blocks();
    }
    firstBlocks = new int[extents.size()];
    checksums = new int[blocks];
    table = new int[4 * Integer.highestOneBit(blocks + 1)];
    int nextExtent = 0;
    int nextBlock = 0;
    for (PartMap part : index.parts().values()) {
      for (Extent extent : part.extents()) {
        firstBlocks[nextExtent++] = nextBlock + extent.firstBlock;
      }
      for (int i = 0; i < part.blocks(); i++) {
        checksums[nextBlock++] = part.checksum(i);
        int slot = slot(part.checksum(i));
        if (table[slot] == 0) {
          table[slot] = nextBlock;
        }
      }
    }
  }

  /** The base that the supervisor chose for a draft, if there is one and it can be read. */
  static @Nullable BaseBlocks forDraft(
      FileLayer disk, Path work, long number, int rank, boolean local) {
    try {
      byte[] name =
          disk.readStart(Epoch.draftIn(work, number).resolve(Epoch.BASE_FILE), MAX_NAME_BYTES);
      if (name == null) {
        return null;
      }
      Path directory = JobStore.checkpointsOf(work).resolve(new String(name, UTF_8));
      Checkpoint base = Checkpoint.open(disk, directory);
      LocalLayout layout = base.layout();
      if (rank >= base.ranks() || (local && layout == null)) {
        return null;
      }
      // A rank that has moved to another host finds nothing there, and writes in full.
      Path place =
          local ? requireNonNull(layout).directoryOf(layout.diskOf(rank)) : base.fileDirectory();
      RankFiles files = new RankFiles(disk, place, rank);
      return new BaseBlocks(disk, files, base.index(rank, files));
    } catch (IOException | DamagedDataException | RestartRefusedException e) {
      return null;
    }
  }

  RankFiles files() {
    return files;
  }

  /** Adds to the part a stored block that equals this one, if there is any. */
  boolean reuse(PartMap part, long address, int bytes, int checksum) {
    // The block after the last match comes first, so that runs of equal blocks stay one extent.
    int block = expected++;
    if (block >= checksums.length || checksums[block] != checksum) {
      block = table[slot(checksum)] - 1;
    }
    if (block < 0 || unreadable) {
      return false;
    }
    int found = Arrays.binarySearch(firstBlocks, block);
    int index = found >= 0 ? found : -found - 2;
    Extent extent = extents.get(index);
    long skip = (long) (block - firstBlocks[index]) * StorageBlocks.BYTES;
    if (StorageBlocks.first(extent.bytes - skip) != bytes
        || !isStored(extent, skip, address, bytes)) {
      return false;
    }
    part.add(extent.file, extent.offset + skip, bytes, checksum);
    expected = block + 1;
    if (!reused.get(block)) {
      reused.set(block);
      reusedBytes.merge(extent.file, (long) bytes, Long::sum);
    }
    return true;
  }

  private boolean isStored(Extent extent, long skip, long address, int bytes) {
    try {
      long stored = files.buffer(extent.file).fetch(extent.offset + skip, bytes);
      return NativeFiles.buffer(stored, bytes).equals(NativeFiles.buffer(address, bytes));
    } catch (IOException | DamagedDataException e) {
      unreadable = true;
      return false;
    }
  }

  /**
   * Links into a draft the files of which at least half is reused, so that a checkpoint never holds
   * on to more than twice its size. The caller must copy the blocks that it reused from the others.
   *
   * @return the length of each linked file
   */
  Map<Long, Long> linkInto(Path draft) {
    List<Map.Entry<Long, Long>> candidates = new ArrayList<>(reusedBytes.entrySet());
    candidates.sort(Map.Entry.comparingByValue(Comparator.reverseOrder()));
    Map<Long, Long> linked = new LinkedHashMap<>();
    for (Map.Entry<Long, Long> candidate : candidates) {
      if (linked.size() == MAX_LINKS || candidate.getValue() < MIN_LINKED_BYTES) {
        break;
      }
      Path path = files.path(candidate.getKey());
      try (ReadableFile file = disk.openToRead(path)) {
        long length = file.length();
        if (2 * candidate.getValue() >= length) {
          disk.makeHardLink(draft.resolve(path.getFileName()), path);
          linked.put(candidate.getKey(), length);
        }
      } catch (IOException e) {
        // The user removed the base, or the file system has no hard links.
      }
    }
    return linked;
  }

  private int slot(int checksum) {
    int slot = checksum & (table.length - 1);
    while (table[slot] != 0 && checksums[table[slot] - 1] != checksum) {
      slot = (slot + 1) & (table.length - 1);
    }
    return slot;
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
