package io.dogear.store;

import io.dogear.store.disk.AlignedMemory;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.SequentialFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies ranks' files out of a local checkpoint, from wherever they can be read. Every block is
 * checked first, so damage on a host's disk is never handed on.
 *
 * @param base a directory whose equal files are linked and not written again, if any
 * @param wanted is asked now and then, and ends the copy by saying no
 */
record ShareCopier(FileLayer disk, Path target, @Nullable Path base, BooleanSupplier wanted) {
  private static final int CHUNK_BYTES = BufferedAppender.BUFFER_BYTES;

  /** A file gets its name only when it is whole and fsynced. The directory is not fsynced. */
  void copy(Checkpoint checkpoint, int rank) throws IOException {
    try (RankFiles files = checkpoint.files(rank)) {
      RankIndex index;
      int fallBacks;
      do {
        // All of a file must pass in the one place from which it is then copied.
        fallBacks = files.fallBacks();
        index = checkpoint.index(rank, files);
        index.parts().forEach((name, part) -> new StoredPart(name, part, files).verify());
      } while (fallBacks != files.fallBacks());
      for (long file : index.files().keySet()) {
        String name = files.name(file);
        // A rank that has spilled has written its own file there.
        if (disk.status(target.resolve(name)) == null) {
          try (ReadableFile in = files.open(file)) {
            if (file == checkpoint.number() || !link(in, name)) {
              write(in, name);
            }
          }
        }
      }
    }
  }

  private boolean link(ReadableFile in, String name) {
    if (base == null) {
      return false;
    }
    try (ReadableFile earlier = disk.openDirect(base.resolve(name))) {
      if (earlier.length() != in.length() || !in.matchesEither(0, in.length(), earlier, earlier)) {
        return false;
      }
      disk.makeHardLink(target.resolve(name), base.resolve(name));
      return true;
    } catch (IOException e) {
      // The base does not have the file, or the file system has no hard links.
      return false;
    }
  }

  private void write(ReadableFile in, String name) throws IOException {
    Path partial = target.resolve(name + ".partial");
    try (SequentialFile out = disk.createDirect(partial)) {
      transfer(in, in.length(), out, wanted);
      out.fsync();
    }
    disk.rename(partial, target.resolve(name));
  }

  /** Appends the start of a file to another. */
  static void transfer(ReadableFile in, long length, SequentialFile out, BooleanSupplier wanted)
      throws IOException {
    try (AlignedMemory memory = new AlignedMemory(CHUNK_BYTES, CHUNK_BYTES)) {
      for (long at = 0; at < length; at += CHUNK_BYTES) {
        if (!wanted.getAsBoolean()) {
          throw new IOException("the copy is no longer wanted");
        }
        ByteBuffer chunk = memory.buffer((int) Math.min(CHUNK_BYTES, length - at));
        in.read(chunk, at);
        if (chunk.hasRemaining()) {
          throw new EOFException("a file ends before byte " + length);
        }
        out.write(chunk.flip());
      }
    }
  }
}
