package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.loader.ClassPathResources;
import io.dogear.image.loader.Program;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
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
 * looked up, and the files of the build that are still to be read. See docs/formats/image.md.
 */
final class SavedBuild {
  private static final String LOOKUPS = "resources";
  private static final String INDEX = "build";
  private static final String CLASS = ".class";
  private static final int MAX_NAMED = 5;

  private final Program program;
  private final boolean keepsIndex;
  private byte @Nullable [] index;

  /** All ranks run one build, so only one rank stores the index of its files. */
  SavedBuild(Program program, boolean keepsIndex) {
    this.program = program;
    this.keepsIndex = keepsIndex;
  }

  /** Lists the build, once. */
  synchronized void prepare() {
    if (keepsIndex && index == null) {
      byte[] plain = encode(program.loader().resources().index(program.mainClassName()));
      try (InputStream in = new DeflaterInputStream(new ByteArrayInputStream(plain))) {
        index = in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  synchronized void write(PartSink parts) {
    prepare();
    if (index != null) {
      SmallParts.write(parts, INDEX, index);
    }
    SmallParts.write(parts, LOOKUPS, encode(program.loader().resources().lookups()));
  }

  void restore(PartSource parts) {
    program.loader().resources().inherit(lookups(parts));
  }

  /** The names on the class path that the ranks had changed by the checkpoint. */
  static Set<String> written(List<PartSource> ranks) {
    Set<String> names = new LinkedHashSet<>();
    ranks.forEach(parts -> names.addAll(ClassPathResources.writtenIn(lookups(parts))));
    return names;
  }

  /**
   * Refuses a class path on which the rank would find other contents than it was running on.
   *
   * @param skipped the names not to compare, which include those that the rank has written
   */
  static void requireSame(Program program, PartSource parts, Predicate<String> skipped) {
    ClassPathResources resources = program.loader().resources();
    Set<String> differences = new LinkedHashSet<>();
    lookups(parts)
        .forEach(
            (lookup, then) -> {
              String difference =
                  skipped.test(ClassPathResources.nameIn(lookup))
                      ? null
                      : resources.difference(lookup, then);
              if (difference != null) {
                differences.add(difference);
              }
            });
    Map<String, Long> saved = index(parts);
    Map<String, Long> now = saved.isEmpty() ? saved : resources.index(program.mainClassName());
    saved.forEach(
        (name, then) -> {
          String difference =
              then.equals(now.get(name)) || skipped.test(name)
                  ? null
                  : resources.difference(ClassPathResources.lookupOf(name), then);
          if (difference != null && mayRead(program, name)) {
            differences.add(difference);
          }
        });
    if (!differences.isEmpty()) {

      throw new RestartRefusedException(
          "the class path is not that of the checkpoint: "
              + summary(differences)
              + ". Put the old files back, or start again with --fresh");
    }
  }

  /** The first few differences, and how many more there are. */
  static String summary(Collection<String> differences) {
    int more = differences.size() - MAX_NAMED;
    return String.join(", ", differences.stream().limit(MAX_NAMED).toList())
        + (more > 0 ? " (and " + more + " more)" : "");
  }

  private static boolean mayRead(Program program, String name) {
    if (!name.endsWith(CLASS)) {
      return program.reachableCode().namesResource(name);
    }
    String className = name.substring(0, name.length() - CLASS.length()).replace('/', '.');
    return program.reachableCode().mayLoad(className);
  }

  private static Map<String, Long> lookups(PartSource parts) {
    return parts.has(LOOKUPS) ? decode(SmallParts.read(parts, LOOKUPS)) : Map.of();
  }

  private static Map<String, Long> index(PartSource parts) {
    if (!parts.has(INDEX)) {
      return Map.of();
    }
    byte[] deflated = SmallParts.read(parts, INDEX);
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
      return decode(in.readAllBytes());
    } catch (IOException e) {
      throw new DamagedDataException("the index of the build is damaged: " + e.getMessage());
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
