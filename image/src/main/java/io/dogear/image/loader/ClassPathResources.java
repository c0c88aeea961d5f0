package io.dogear.image.loader;

import static io.dogear.image.loader.ClassPathFile.ABSENT;

import io.dogear.files.tracking.ResourceObserver;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds files on a class path, and remembers what the program's lookups found. A lookup is a
 * resource's name after {@code =} if the first match was wanted, or after {@code *} if all were. A
 * name after {@code !} is one of the {@link WrittenResources} of this rank.
 */
public final class ClassPathResources implements ResourceObserver {
  private static final String FIRST = "=";
  private static final String ALL = "*";
  private static final String WRITTEN = "!";

  private final ClassPath classPath;
  private final WrittenResources written = new WrittenResources();
  private volatile @Nullable Consumer<Path> inputs;
  private final Map<String, Long> lookups = new ConcurrentHashMap<>();
  private final Map<File, Measured> measured = new ConcurrentHashMap<>();

  /** The fingerprint that a file had when it had this size and time of modification. */
  private record Measured(long size, long modified, long fingerprint) {}

  ClassPathResources(ClassPath classPath) {
    this.classPath = classPath;
  }

  /** What each of the program's lookups last found, as a fingerprint. */
  public SortedMap<String, Long> lookups() {
    SortedMap<String, Long> all = new TreeMap<>(lookups);
    written.own().forEach(name -> all.put(WRITTEN.concat(name), ABSENT));
    return all;
  }

  /** The names that a rank with these {@link #lookups} had changed. */
  public static List<String> writtenIn(Map<String, Long> lookups) {
    return lookups.keySet().stream()
        .filter(lookup -> lookup.startsWith(WRITTEN))
        .map(ClassPathResources::nameIn)
        .toList();
  }

  /** The name that a lookup asks for. */
  public static String nameIn(String lookup) {
    return lookup.substring(1);
  }

  /** The names on the class path that the job has changed. */
  public WrittenResources written() {
    return written;
  }

  /** Notes that the program is about to change what is at an absolute path. */
  @Override
  public void changing(Path path) throws IOException {
    for (ClassPathEntry entry : classPath.entries()) {
      Path root = entry.location.toPath();
      if (entry.isDirectory && path.startsWith(root) && !path.equals(root)) {
        written.add(root.relativize(path).toString());
      }
    }
  }

  /** Reports each file that the program looks up after the job has written it. */
  @Override
  public void reportInputsTo(Consumer<Path> observer) {
    inputs = observer;
  }

  /** Takes over the lookups that the program made before it was saved. */
  public void inherit(Map<String, Long> earlier) {
    earlier.forEach(lookups::putIfAbsent);
    written.inherit(writtenIn(earlier));
  }

  /** The fingerprint of what a lookup would find now. */
  public long fingerprintOf(String lookup) {
    return fingerprint(find(nameIn(lookup), lookup.startsWith(ALL)));
  }

  /** Makes a lookup for the program again, so that its present result is the one recorded. */
  public void repeat(String lookup) {
    lookups.put(lookup, fingerprintOf(lookup));
  }

  /** Says how a lookup's result has changed from one fingerprint to another. */
  public static String describeChange(String lookup, long then, long now) {
    String name = nameIn(lookup);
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
    fingerprints.keySet().removeIf(written::contains);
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
    Consumer<Path> observer = inputs;
    for (ClassPathFile file : found) {
      if (observer != null && file instanceof ClassPathFile.Plain plain && written.contains(name)) {
        observer.accept(plain.file().toPath());
      }
    }
    return found;
  }

  /** Finds files for Dogear's own use, without recording the lookup. */
  List<ClassPathFile> find(String name, boolean all) {
    List<ClassPathFile> found = new ArrayList<>();
    for (ClassPathEntry entry : classPath.entries()) {
      try {
        ClassPathFile file = find(entry, name);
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

  private @Nullable ClassPathFile find(ClassPathEntry entry, String name) throws IOException {
    ClassPathFile file = entry.find(name);
    if (file instanceof ClassPathFile.Archived copied && entry.isCopyOfDirectory()) {
      // Only the lists can tell another rank's write from a rebuild.
      if (!written.contains(name) && !name.endsWith(".class") && !copied.isCurrent()) {
        written.refresh();
      }
      return written.contains(name) ? entry.findInPlace(name) : file;
    }
    return file;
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
