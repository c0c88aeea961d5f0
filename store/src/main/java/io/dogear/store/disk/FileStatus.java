package io.dogear.store.disk;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dogear.base.jdk.UnixAttributes;
import java.nio.file.attribute.PosixFileAttributes;

/**
 * What {@code stat} says of a path.
 *
 * @param modified nanoseconds since 1970
 * @param mode the permission bits
 * @param links how many names the file has
 * @param owner the user id of the file's owner
 */
public record FileStatus(
    FileType type,
    long size,
    long modified,
    int mode,
    long device,
    long inode,
    int links,
    int owner) {
  private static final int TYPE_BITS = 0xf000;
  private static final int PERMISSION_BITS = 0xfff;

  /** The status in the attributes that the JDK has read for a file of this host's file systems. */
  public static FileStatus of(PosixFileAttributes attributes) {
    int mode = UnixAttributes.mode(attributes);
    FileType type =
        switch (mode & TYPE_BITS) {
          case 0x8000 -> FileType.FILE;
          case 0x4000 -> FileType.DIRECTORY;
          case 0xa000 -> FileType.SYMBOLIC_LINK;
          default -> FileType.SPECIAL;
        };
    return new FileStatus(
        type,
        attributes.size(),
        attributes.lastModifiedTime().to(NANOSECONDS),
        mode & PERMISSION_BITS,
        UnixAttributes.device(attributes),
        UnixAttributes.inode(attributes),
        UnixAttributes.links(attributes),
        UnixAttributes.owner(attributes));
  }

  public boolean isFile() {
    return type == FileType.FILE;
  }

  public boolean isDirectory() {
    return type == FileType.DIRECTORY;
  }

  /** Whether both describe one file, as one host sees it. */
  public boolean isSameFile(FileStatus other) {
    return device == other.device && inode == other.inode;
  }
}
