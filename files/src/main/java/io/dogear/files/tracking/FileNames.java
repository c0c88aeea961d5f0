package io.dogear.files.tracking;

import io.dogear.files.format.FileName;
import io.dogear.files.jdk.QuickStatus;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the paths that a program gives into the names that the journal records. */
public final class FileNames {
  private static final int MAX_LINKS = 40;
  private static final Pattern STANDARD_STREAM = Pattern.compile("/proc/(?:self|\\d+)/fd/([012])");

  private static final Path PROC = Path.of("/proc");
  private static final Path SYS = Path.of("/sys");
  private static final Path DEV = Path.of("/dev");
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  private final Path workingDirectory;
  private final PlainDirectories directories;
  private final Path jdk = Path.of(System.getProperty("java.home"));

  FileNames(Path workingDirectory) {
    this.workingDirectory = workingDirectory;
    this.directories = new PlainDirectories(workingDirectory);
  }

  /** Whether a path holds data, as opposed to a view of the system. */
  public static boolean isData(Path real) {
    return !real.startsWith(PROC)
        && !real.startsWith(SYS)
        && (!real.startsWith(DEV) || real.startsWith(SHARED_MEMORY));
  }

  /** The name of a directory entry. Null if the call is bound to fail, or concerns no data. */
  @Nullable FileName entry(Path given) throws IOException {
    FileName plain = plainEntry(given);
    return plain != null ? plain : name(given, inRealDirectory(given.toAbsolutePath()));
  }

  /**
   * As {@link #entry}, but quick. Null also if the path has a symbolic link or a {@code ..} before
   * its last name.
   */
  @Nullable FileName plainEntry(Path given) {
    String text = given.toString();
    if (text.isEmpty() || text.endsWith(".") || text.contains("..")) {
      return null;
    }
    Path normal = text.contains("./") ? given.normalize() : given;
    if (!directories.isPlain(normal.getParent())) {
      return null;
    }
    Path real = workingDirectory.resolve(normal);
    if (normal.isAbsolute()) {
      return name(given, real);
    }
    return isTracked(real) ? new FileName(real, normal.toString(), false) : null;
  }

  /** The name of the file that opening a path leads to; null as for {@link #entry}. */
  @Nullable FileName file(Path given) throws IOException {
    FileName plain = plainEntry(given);
    return plain != null && typeOf(plain.real()) != FileType.SYMBOLIC_LINK
        ? plain
        : name(given, follow(given));
  }

  /**
   * The symbolic links on the way to a file: the path itself, and any inside the working directory.
   */
  List<FileName> linksTo(Path given, FileName file) throws IOException {
    Path absolute = workingDirectory.resolve(given).normalize();
    List<FileName> links = new ArrayList<>();
    for (Path part = absolute;
        !absolute.equals(file.real()) && part != null;
        part = part.getParent()) {
      FileName link =
          (part.equals(absolute) || part.startsWith(workingDirectory))
                  && typeOf(part) == FileType.SYMBOLIC_LINK
              ? entry(given.isAbsolute() ? part : workingDirectory.relativize(part))
              : null;
      if (link != null) {
        links.add(link);
      }
    }
    return links;
  }

  /** The descriptor that a path such as {@code /dev/stdout} stands for, or -1. */
  int standardStream(Path given) throws IOException {
    Matcher stream = STANDARD_STREAM.matcher(String.valueOf(follow(given)));
    return stream.matches() ? Integer.parseInt(stream.group(1)) : -1;
  }

  private @Nullable Path follow(Path given) throws IOException {
    Path path = inRealDirectory(given.toAbsolutePath());
    for (int links = 0;
        path != null && links < MAX_LINKS && typeOf(path) == FileType.SYMBOLIC_LINK;
        links++) {
      if (path.startsWith("/proc") && STANDARD_STREAM.matcher(path.toString()).matches()) {
        break;
      }
      path = inRealDirectory(path.resolveSibling(Files.readSymbolicLink(path)));
    }
    return path;
  }

  /** What is at a path; null if nothing is, and a special file if the path can't be used at all. */
  static @Nullable FileType typeOf(Path path) throws IOException {
    try {
      FileStatus status = QuickStatus.of(path);
      if (status != null && status.type() == FileType.SPECIAL) {
        status = RetryingFiles.INSTANCE.status(path);
      }
      return status == null ? null : status.type();
    } catch (IOException e) {
      requireLasting(e);
      return FileType.SPECIAL;
    }
  }

  private static @Nullable Path inRealDirectory(Path absolute) throws IOException {
    Path parent = absolute.getParent();
    try {
      return parent == null
          ? null
          : IoRetry.call(parent::toRealPath).resolve(absolute.getFileName()).normalize();
    } catch (IOException e) {
      requireLasting(e);
      return null;
    }
  }

  /** The program's own call fails for the same reason, unless the reason is a fault of the disk. */
  private static void requireLasting(IOException failure) throws IOException {
    if (IoRetry.isDiskFault(failure)) {
      throw failure;
    }
  }

  private boolean isTracked(Path real) {
    return real.getNameCount() > 0 && isData(real) && !real.startsWith(jdk);
  }

  private @Nullable FileName name(Path given, @Nullable Path real) {
    if (real == null || !isTracked(real)) {
      return null;
    }
    // A path through a descriptor says nothing of how the program named the file.
    return FileName.of(workingDirectory, given.startsWith(PROC) ? real : given, real);
  }
}
