package io.dogear.files.jdk;

import io.dogear.base.jdk.JdkInternals;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import jdk.internal.access.JavaIOFileDescriptorAccess;
import jdk.internal.access.SharedSecrets;

/** What the kernel knows of an open file, and how to open one just like it. */
public final class FileDescriptors {
  public static final JavaIOFileDescriptorAccess ACCESS =
      SharedSecrets.getJavaIOFileDescriptorAccess();

  private static final int O_ACCMODE = 3;
  private static final int O_WRONLY = 1;
  private static final int O_APPEND = 0x400;
  private static final int O_CREAT = 0x40;
  private static final int NEW_FILE_MODE = 0x1b6;
  private static final MethodHandle SEEK =
      JdkInternals.method(JdkInternals.type("sun.nio.ch.UnixFileDispatcherImpl"), "seek0", 2);

  private FileDescriptors() {}

  /** The file's real path now. It does not exist if the file has been deleted, or is a pipe. */
  public static Path path(FileDescriptor file) throws IOException {
    return Files.readSymbolicLink(Path.of("/proc/self/fd", Integer.toString(ACCESS.get(file))));
  }

  public static int flags(FileDescriptor file) throws IOException {
    Path info = Path.of("/proc/self/fdinfo", Integer.toString(ACCESS.get(file)));
    for (String line : Files.readAllLines(info)) {
      if (line.startsWith("flags:")) {
        return Integer.parseInt(line.substring("flags:".length()).strip(), 8);
      }
    }
    throw new IOException(info + " has no flags");
  }

  public static boolean appends(int flags) {
    return (flags & O_APPEND) != 0;
  }

  /** A second descriptor for one of this process's standard streams. */
  public static FileDescriptor duplicate(int stream) {
    MethodHandle dup =
        JdkInternals.method(JdkInternals.type("sun.nio.fs.UnixNativeDispatcher"), "dup", 1);
    FileDescriptor file = new FileDescriptor();
    ACCESS.set(file, (int) Objects.requireNonNull(JdkInternals.call(dup, stream)));
    ACCESS.registerCleanup(file);
    return file;
  }

  public static void seek(int number, long position) throws IOException {
    FileDescriptor file = new FileDescriptor();
    ACCESS.set(file, number);
    seek(file, position);
  }

  public static boolean reads(int flags) {
    return (flags & O_ACCMODE) != O_WRONLY;
  }

  public static boolean writes(int flags) {
    return (flags & O_ACCMODE) != 0;
  }

  /** Where the last write ended, which an appending channel won't tell. */
  public static long position(FileDescriptor file) throws IOException {
    return seek(file, -1);
  }

  /** Opens a file. A missing output is created, as the user must have asked to ignore it. */
  public static FileDescriptor open(Path path, int flags, long position) throws IOException {
    FileDescriptor file = new FileDescriptor();
    try {
      ACCESS.set(file, Opener.open(path, writes(flags) ? flags | O_CREAT : flags));
    } catch (Exception e) {
      throw new IOException(e.getMessage(), e);
    }
    ACCESS.registerCleanup(file);
    seek(file, position);
    return file;
  }

  /**
   * Opens a file for the program as the JDK would, but only if the file exists.
   *
   * @return the descriptor, or -1 if the JDK must try, and say what is wrong
   */
  static int openExisting(Path path, int flags) {
    try {
      return Opener.open(path, flags & ~O_CREAT);
    } catch (Exception e) {
      return -1;
    }
  }

  /** Most programs never need the handle, which takes time to make. */
  private static final class Opener {
    private static final MethodHandle OPEN =
        JdkInternals.method(JdkInternals.type("sun.nio.fs.UnixNativeDispatcher"), "open", 3)
            .asType(MethodType.methodType(int.class, Object.class, int.class, int.class));

    /** Throws the JDK's internal exception, which is a checked one. */
    static int open(Path path, int flags) {
      try {
        return (int) OPEN.invokeExact((Object) path, flags, NEW_FILE_MODE);
      } catch (Throwable e) {
        throw JdkInternals.rethrow(e);
      }
    }
  }

  private static long seek(FileDescriptor file, long position) throws IOException {
    try {
      return (long) SEEK.invokeExact(file, position);
    } catch (IOException e) {
      throw e;
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
  }
}
