package io.dogear.store.disk;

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
