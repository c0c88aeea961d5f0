package io.dogear.store.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gets past the caches of a network file system's client. For up to a minute, such a client may
 * answer a {@code stat} with a size, a file or an absence that another host has since changed. A
 * journal entry or a rollback that rested on that answer would be wrong.
 */
final class ClientCaches {
  /** What makes a file system's client ask its server. */
  private enum Remedy {
    /** The file system is local, or keeps its clients' caches coherent, as Lustre does. */
    NONE,
    /** Opening a directory checks its names, and opening a file checks its attributes. */
    OPEN,
    /** FUSE looks a name up again, with its attributes, only in order to create the name. */
    CREATE
  }

  private static final Set<String> CLOSE_TO_OPEN = Set.of("nfs", "nfs4", "cifs", "smb3", "beegfs");
  private static final Path PROC = Path.of("/proc");

  /** The bits of a device number that are zero unless the device is a disk of this host. */
  private static final long MAJOR_BITS = 0xfffff000000fff00L;

  private final Map<Long, Remedy> remedyByDevice = new ConcurrentHashMap<>();

  /**
   * Has the client forget what it knows of a path.
   *
   * @param cached what the client has said of the path
   * @param device the device of the path or, if the path seems to be missing, of its directory
   * @return whether the answer may now be another
   */
  boolean refresh(Path path, @Nullable FileStatus cached, long device) throws IOException {
    // A path in /proc stands for an open descriptor, whose file this host is writing itself.
    Remedy remedy =
        (device & MAJOR_BITS) != 0 || path.startsWith(PROC) ? Remedy.NONE : remedyFor(device);
    if (remedy == Remedy.OPEN) {
      open(path.toAbsolutePath().getParent());
      open(cached != null && (cached.isFile() || cached.isDirectory()) ? path : null);
    } else if (remedy == Remedy.CREATE) {
      try {
        Files.createLink(path, PROC);
      } catch (IOException always) {
        // No directory can be linked, but the kernel has looked the new name up by now.
      }
    }
    return remedy != Remedy.NONE;
  }

  private static void open(@Nullable Path path) {
    try {
      if (path != null) {
        LockedFiles.open(path).close();
      }
    } catch (IOException e) {
      // The caller's next stat says whether the path has gone.
    }
  }

  private Remedy remedyFor(long device) throws IOException {
    Remedy remedy = remedyByDevice.get(device);
    if (remedy == null) {
      String type = typeOf(device);
      boolean fuse = type.equals("fuse") || type.startsWith("fuse.") || type.equals("virtiofs");
      remedy = fuse ? Remedy.CREATE : CLOSE_TO_OPEN.contains(type) ? Remedy.OPEN : Remedy.NONE;
      remedyByDevice.put(device, remedy);
    }
    return remedy;
  }

  /** The type of the file system with this device, whose major number is 0, or else "". */
  private static String typeOf(long device) throws IOException {
    String number = "0:" + ((device & 0xff) | (device >>> 12));
    for (String mount : Files.readAllLines(PROC.resolve("self/mountinfo"), ISO_8859_1)) {
      if (mount.split(" ", 4)[2].equals(number)) {
        return mount.substring(mount.indexOf(" - ") + 3).split(" ", 2)[0];
      }
    }
    return "";
  }
}
