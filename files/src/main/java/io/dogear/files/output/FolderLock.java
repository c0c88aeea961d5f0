package io.dogear.files.output;

import static java.nio.file.StandardOpenOption.WRITE;

import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Keeps two running jobs out of one output folder. The kernel frees it if its holder is killed. */
record FolderLock(Path file, @Nullable FileChannel channel) implements AutoCloseable {
  /** Locks a folder, or gives null if another job has it. */
  static @Nullable FolderLock tryLock(Path folder) throws IOException {
    Path file = folder.resolve(".dogear-lock");
    while (true) {
      FileChannel channel = null;
      try {
        boolean _ = file.toFile().createNewFile();
        long inode = OutputMark.statusOf(LocalFiles.INSTANCE, file).inode();
        channel = FileChannel.open(file, WRITE);
        if (channel.tryLock() == null) {
          return null;
        }
        if (OutputMark.statusOf(LocalFiles.INSTANCE, file).inode() == inode) {
          FolderLock lock = new FolderLock(file, channel);
          channel = null;
          return lock;
        }
      } catch (OverlappingFileLockException e) {
        return null;
      } catch (NoSuchFileException e) {
        // Its holder has just removed the file.
      } catch (IOException e) {
        // Some file systems have no locks. Another job's files are then renamed, and still whole.
        return new FolderLock(file, null);
      } finally {
        if (channel != null) {
          channel.close();
        }
      }
    }
  }

  @Override
  public void close() {
    try (FileChannel _ = channel) {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      // A file that nobody locks is in nobody's way.
    }
  }
}
