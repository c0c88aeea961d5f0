package io.dogear.base.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.nio.file.attribute.PosixFileAttributes;

/**
 * The numbers of a {@code stat}, from the JDK's attributes of a local file. The public API gives
 * them only in a map, which takes longer to build than the system call takes.
 */
public final class UnixAttributes {
  private static final Class<?> TYPE = JdkInternals.type("sun.nio.fs.UnixFileAttributes");
  private static final long MODE = UNSAFE.objectFieldOffset(TYPE, "st_mode");
  private static final long DEVICE = UNSAFE.objectFieldOffset(TYPE, "st_dev");
  private static final long INODE = UNSAFE.objectFieldOffset(TYPE, "st_ino");
  private static final long LINKS = UNSAFE.objectFieldOffset(TYPE, "st_nlink");
  private static final long OWNER = UNSAFE.objectFieldOffset(TYPE, "st_uid");

  private UnixAttributes() {}

  public static int mode(PosixFileAttributes attributes) {
    return UNSAFE.getInt(TYPE.cast(attributes), MODE);
  }

  public static long device(PosixFileAttributes attributes) {
    return UNSAFE.getLong(TYPE.cast(attributes), DEVICE);
  }

  public static long inode(PosixFileAttributes attributes) {
    return UNSAFE.getLong(TYPE.cast(attributes), INODE);
  }

  public static int links(PosixFileAttributes attributes) {
    return UNSAFE.getInt(TYPE.cast(attributes), LINKS);
  }

  public static int owner(PosixFileAttributes attributes) {
    return UNSAFE.getInt(TYPE.cast(attributes), OWNER);
  }
}
