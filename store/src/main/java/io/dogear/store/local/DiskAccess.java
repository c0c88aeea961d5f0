package io.dogear.store.local;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Reads each disk's portion of one checkpoint, on this host or through the rank that holds it. */
public final class DiskAccess {
  /** In place of a rank: the portion is on this host. */
  public static final int HERE = -1;

  /** In place of a rank: no host of the job has the portion. */
  public static final int LOST = -2;

  private final FileLayer files;
  private final LocalLayout layout;
  private final int[] holders;
  private final PeerCalls peers;

  /** {@code holders} gives for each disk the rank to ask, or {@link #HERE} or {@link #LOST}. */
  public DiskAccess(FileLayer files, LocalLayout layout, int[] holders, PeerCalls peers) {
    this.files = files;
    this.layout = layout;
    this.holders = holders.clone();
    this.peers = peers;
  }

  public LocalLayout layout() {
    return layout;
  }

  public boolean isLost(int disk) {
    return holders[disk] == LOST;
  }

  /** Whether all the other disks of a disk's set are there, so that parity can stand in for it. */
  public boolean canRebuild(int disk) {
    List<Integer> set = layout.setOf(disk);
    return set.size() > 1 && set.stream().noneMatch(other -> other != disk && isLost(other));
  }

  public FileList list(int disk) throws IOException {
    return holder(disk) == HERE
        ? FileList.of(files, layout.directoryOf(disk))
        : FileServer.list(peers, holders[disk], layout.directoryOf(disk));
  }

  public ReadableFile open(int disk, String name) throws IOException {
    Path file = layout.directoryOf(disk).resolve(name);
    if (holder(disk) == HERE) {
      return files.openDirect(file);
    }
    Long length = list(disk).lengths().get(name);
    if (length == null) {
      throw new NoSuchFileException(file.toString());
    }
    return new FetchedFile(length, (at, address, bytes) -> read(disk, name, at, address, bytes));
  }

  /** Fills native memory from a file, which must not end first. */
  void read(int disk, String name, long at, long address, int bytes) throws IOException {
    Path file = layout.directoryOf(disk).resolve(name);
    if (holder(disk) != HERE) {
      FileServer.read(peers, holders[disk], file, at, address, bytes);
      return;
    }
    try (ReadableFile in = files.openDirect(file)) {
      ByteBuffer target = NativeFiles.buffer(address, bytes);
      in.read(target, at);
      if (target.hasRemaining()) {
        throw new EOFException(file + " is cut short");
      }
    }
  }

  private int holder(int disk) throws IOException {
    if (isLost(disk)) {
      throw new IOException("the disk of " + layout.describe(disk) + " is lost");
    }
    return holders[disk];
  }
}
