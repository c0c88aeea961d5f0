package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.change.ChangeReport;
import io.dogear.image.loader.ClassPathResources;
import io.dogear.image.loader.Program;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * What an image needs of the class path beside its loaded classes: the resources that each rank has
 * looked up, the files of the build that are still to be read, and the {@link StoredClasses}. See
 * docs/formats/image.md.
 */
final class SavedBuild {
  private static final String LOOKUPS = "resources";
  private static final String INDEX = "build";
  private static final String CLASSES = "classes";

  /**
   * A file that is not as it was.
   *
   * @param wasLookedUp false if the program had not asked for it as a resource
   */
  record Difference(String lookup, boolean wasLookedUp, long then, long now) {
    String summary() {
      return ClassPathResources.describeChange(lookup, then, now);
    }
  }

  private final Program program;
  private final boolean keepsIndex;
  private byte @Nullable [] index;
  private byte @Nullable [] classes;

  /** All ranks run one build, so only one rank stores the index of its files. */
  SavedBuild(Program program, boolean keepsIndex) {
    this.program = program;
    this.keepsIndex = keepsIndex;
  }

  /** Lists the build, once. */
  synchronized void prepare() {
    if (keepsIndex && index == null) {
      classes = deflate(StoredClasses.encode(program));
      index = deflate(encode(program.loader().resources().index(program.mainClassName())));
    }
  }

  synchronized void write(PartSink parts) {
    prepare();
    if (index != null && classes != null) {
      SmallParts.write(parts, INDEX, index);
      SmallParts.write(parts, CLASSES, classes);
    }
    SmallParts.write(parts, LOOKUPS, encode(program.loader().resources().lookups()));
  }

  /** Takes over a rank's lookups. Those whose change has been accepted are made again. */
  void restore(PartSource parts, List<String> changed) {
    changed.forEach(program.loader().resources()::repeat);
    program.loader().resources().inherit(lookups(parts));
  }

  /** The names on the class path that the ranks had changed by the checkpoint. */
  static Set<String> written(List<PartSource> ranks) {
    Set<String> names = new LinkedHashSet<>();
    ranks.forEach(parts -> names.addAll(ClassPathResources.writtenIn(lookups(parts))));
    return names;
  }

  /**
   * The files on the class path that have other contents than the rank was running on.
   *
   * @param skipped the names not to compare, which include those that the rank has written
   */
  static List<Difference> differences(
      Program program, PartSource parts, Predicate<String> skipped) {
    ClassPathResources resources = program.loader().resources();
    List<Difference> differences = new ArrayList<>();
    lookups(parts)
        .forEach(
            (lookup, then) -> {
              if (!skipped.test(ClassPathResources.nameIn(lookup))) {
                differences.add(
                    new Difference(lookup, true, then, resources.fingerprintOf(lookup)));
              }
            });
    Map<String, Long> saved = index(parts);
    Map<String, Long> now = saved.isEmpty() ? saved : resources.index(program.mainClassName());
    saved.forEach(
        (name, then) -> {
          if (!then.equals(now.get(name)) && !skipped.test(name)) {
            String lookup = ClassPathResources.lookupOf(name);
            differences.add(new Difference(lookup, false, then, resources.fingerprintOf(lookup)));
          }
        });
    differences.removeIf(difference -> difference.then() == difference.now());
    return differences;
  }

  /** Refuses any such difference in a file that the rank has read or may still read. */
  static void requireSame(Program program, PartSource parts, Predicate<String> skipped) {
    List<String> differences =
        differences(program, parts, skipped).stream()
            .filter(
                each ->
                    each.wasLookedUp()
                        || mayRead(program, ClassPathResources.nameIn(each.lookup())))
            .map(Difference::summary)
            .distinct()
            .toList();
    if (!differences.isEmpty()) {
      throw new RestartRefusedException(
          "the class path is not that of the checkpoint: "
              + ChangeReport.firstFew(differences)
              + ". Put the old files back, or start again with --fresh");
    }
  }

  /** Whether the program could read a file of the build that it has not looked up. */
  static boolean mayRead(Program program, String file) {
    String className = classNameOf(file);
    return className == null
        ? program.reachableCode().namesResource(file)
        : program.reachableCode().mayLoad(className);
  }

  /** The binary name of the class in a file of the build, or null for a resource. */
  static @Nullable String classNameOf(String file) {
    return file.endsWith(".class")
        ? file.substring(0, file.lastIndexOf('.')).replace('/', '.')
        : null;
  }

  private static Map<String, Long> lookups(PartSource parts) {
    return parts.has(LOOKUPS) ? decode(SmallParts.read(parts, LOOKUPS)) : Map.of();
  }

  /** The fingerprint of each file of the build, if this rank has stored them. */
  static Map<String, Long> index(PartSource parts) {
    return decode(inflate(parts, INDEX));
  }

  /** The program's own class files, if this rank has stored them. */
  static Map<String, byte[]> classes(PartSource parts) {
    return StoredClasses.decode(inflate(parts, CLASSES));
  }

  private static byte[] deflate(byte[] plain) {
    try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(plain))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] inflate(PartSource parts, String part) {
    if (!parts.has(part)) {
      return new byte[0];
    }
    byte[] deflated = SmallParts.read(parts, part);
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new DamagedDataException("the part '" + part + "' is damaged: " + e.getMessage());
    }
  }

  private static byte[] encode(Map<String, Long> fingerprints) {
    Encoder out = new Encoder();
    fingerprints.forEach((name, fingerprint) -> out.putString(name).putLong(fingerprint));
    return out.toBytes();
  }

  private static Map<String, Long> decode(byte[] bytes) {
    Decoder in = new Decoder(bytes, "a list of the class path's files");
    Map<String, Long> fingerprints = new LinkedHashMap<>();
    while (in.hasMore()) {
      String name = in.getString();
      in.require(!name.isEmpty(), "a file has no name");
      fingerprints.put(name, in.getLong());
    }
    return fingerprints;
  }
}
