package io.dogear.ckpt.loader;

import static io.dogear.ckpt.loader.ClassPathFile.ABSENT;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds files on a class path, and remembers what the program's lookups found. A lookup is a
 * resource's name after {@code =} if the first match was wanted, or after {@code *} if all were.
 */
public final class Resources {
  private static final String FIRST = "=";
  private static final String ALL = "*";

  private final ClassPath classPath;
  private final Map<String, Long> lookups = new ConcurrentHashMap<>();
  private final Map<File, Measured> measured = new ConcurrentHashMap<>();

  /** The fingerprint that a file had when it had this size and time of modification. */
  private record Measured(long size, long modified, long fingerprint) {}

  Resources(ClassPath classPath) {
    this.classPath = classPath;
  }

  /** What each of the program's lookups last found, as a fingerprint. */
  public SortedMap<String, Long> lookups() {
    return new TreeMap<>(lookups);
  }

  /** Takes over the lookups that the program made before it was saved. */
  public void inherit(Map<String, Long> earlier) {
    earlier.forEach(lookups::putIfAbsent);
  }

  /** How a lookup's result differs from the fingerprint that it had, or null if it does not. */
  public @Nullable String difference(String lookup, long then) {
    String name = lookup.substring(1);
    long now = fingerprint(find(name, lookup.startsWith(ALL)));
    if (now == then) {
      return null;
    }
    return name + (now == ABSENT ? " is missing" : then == ABSENT ? " is new" : " has changed");
  }

  /** The fingerprint of each class and resource of the build, whether or not it has been read. */
  public SortedMap<String, Long> index(String mainClass) {
    SortedMap<String, Long> fingerprints = new TreeMap<>();
    for (ClassPathEntry entry : classPath.entries()) {
      try {
        entry.index(mainClass, fingerprints);
      } catch (IOException e) {
        throw unreadable(entry, e);
      }
    }
    return Collections.unmodifiableSortedMap(fingerprints);
  }

  /** The lookup that asks for the first file of this name. */
  public static String lookupOf(String name) {
    return FIRST.concat(name);
  }

  /** Finds the first file or all files of a name for the program. */
  List<ClassPathFile> lookUp(String name, boolean all) {
    List<ClassPathFile> found = find(name, all);
    lookups.put((all ? ALL : FIRST).concat(name), fingerprint(found));
    return found;
  }

  /** Finds files for Dogear, which is not remembered. */
  List<ClassPathFile> find(String name, boolean all) {
    List<ClassPathFile> found = new ArrayList<>();
    for (ClassPathEntry entry : classPath.entries()) {
      try {
        ClassPathFile file = entry.find(name);
        if (file != null) {
          found.add(file);
          if (!all) {
            break;
          }
        }
      } catch (IOException e) {
        throw unreadable(entry, e);
      }
    }
    return found;
  }

  /** A file that repeats an earlier one does not count, as when a copy precedes its original. */
  private long fingerprint(List<ClassPathFile> files) {
    List<Long> distinct = new ArrayList<>();
    long sum = ABSENT;
    for (ClassPathFile file : files) {
      try {
        long one = file instanceof ClassPathFile.Plain plain ? measure(plain) : file.fingerprint();
        if (one != ABSENT && !distinct.contains(one)) {
          sum = distinct.isEmpty() ? one : 31 * sum + one;
          distinct.add(one);
        }
      } catch (IOException e) {
        throw unreadable(file.origin(), e);
      }
    }
    return sum;
  }

  private long measure(ClassPathFile.Plain plain) throws IOException {
    long size = plain.size();
    long modified = plain.file().lastModified();
    Measured known = measured.get(plain.file());
    if (known == null || known.size != size || known.modified != modified) {
      known = new Measured(size, modified, plain.fingerprint());
      measured.put(plain.file(), known);
    }
    return known.fingerprint;
  }

  static UncheckedIOException unreadable(ClassPathEntry entry, IOException cause) {
    return new UncheckedIOException(
        "can't read " + entry.location + " on the class path (" + cause + ")", cause);
  }
}
