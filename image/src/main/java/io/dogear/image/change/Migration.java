package io.dogear.image.change;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.image.loader.BuildMapping;
import io.dogear.image.stack.code.CallLocation;
import java.io.*;
import java.util.*;
import org.objectweb.asm.tree.FieldNode;

/**
 * How a rank restores an image on code or settings that have changed. The supervisor works it out
 * before it touches a file, and hands it to all ranks. It is not stored in any checkpoint.
 *
 * @param names for the heap
 * @param classes the loaded classes that have changed, by their old binary names
 * @param frames for each saved place in one of those classes
 * @param lookups the lookups of resources that now find something else
 * @param settings the properties, each after {@code -D}, and the variables that now differ
 */
public record Migration(
    BuildMapping names,
    Map<String, ClassMove> classes,
    Map<CallLocation, FrameMove> frames,
    List<String> lookups,
    Set<String> settings) {
  /** For the code and the settings that took the checkpoint. */
  public static final Migration NONE =
      new Migration(BuildMapping.NONE, Map.of(), Map.of(), List.of(), Set.of());

  /** Names the file in which the supervisor has put a migration for its ranks. */
  public static final String FILE_PROPERTY = "dogear.migration";

  /** The static field by which javac's code knows whether assertions are enabled. */
  public static final String ASSERTIONS_DISABLED = "$assertionsDisabled";

  /** Among the {@link #settings}, says that the assertion options differ. */
  public static final String ASSERTIONS = "-ea";

  /** A static field in the order of an old class file. */
  public record SavedStatic(String name, boolean isReference) {}

  /**
   * A class that has changed.
   *
   * @param fingerprint of its new file
   * @param statics the fields that an image has if the class was initialised
   * @param gainsState whether the class had neither statics nor an initialiser, and now has some
   */
  public record ClassMove(long fingerprint, List<SavedStatic> statics, boolean gainsState) {}

  /** Whether a field is static and not a constant, so that an image holds its value. */
  public static boolean isSavedStatic(FieldNode field) {
    return (field.access & ACC_STATIC) != 0
        && (field.value == null || (field.access & ACC_FINAL) == 0);
  }

  /** Whether an image can be restored just as it is. */
  public boolean isEmpty() {
    return classes.isEmpty() && lookups.isEmpty() && settings.isEmpty();
  }

  /** The migration in the file that {@link #FILE_PROPERTY} names, or else {@link #NONE}. */
  public static Migration ofThisRank() {
    String file = System.getProperty(FILE_PROPERTY);
    if (file == null) {
      return NONE;
    }
    try (InputStream in = new FileInputStream(file)) {
      return fromBytes(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException("can't read the accepted changes: " + e.getMessage(), e);
    }
  }

  /** The same, with these resources and settings. */
  public Migration with(List<String> changedLookups, Set<String> changedSettings) {
    return new Migration(names, classes, frames, changedLookups, changedSettings);
  }

  public byte[] toBytes() {
    Encoder out = new Encoder();
    names.write(out);
    out.putInt(classes.size());
    classes.forEach(
        (name, move) -> {
          out.putString(name).putLong(move.fingerprint());
          out.putList(
              move.statics(),
              field -> out.putString(field.name()).putByte(field.isReference() ? 1 : 0));
          out.putByte(move.gainsState() ? 1 : 0);
        });
    out.putInt(frames.size());
    frames.forEach(
        (site, move) -> {
          for (CallLocation each : List.of(site, move.site())) {
            out.putString(each.className()).putString(each.method()).putString(each.descriptor());
            out.putInt(each.call());
          }
          out.putInt(move.positions().size());
          move.positions().forEach((from, to) -> out.putInt(from).putInt(to));
        });
    out.putList(lookups, out::putString).putList(List.copyOf(settings), out::putString);
    return out.toBytes();
  }

  /** Reads what {@link #toBytes} gave. */
  public static Migration fromBytes(byte[] bytes) {
    Decoder in = new Decoder(bytes, "the list of accepted changes");
    BuildMapping names = BuildMapping.read(in);
    Map<String, ClassMove> classes = new HashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      classes.put(
          in.getString(),
          new ClassMove(
              in.getLong(),
              in.getList(() -> new SavedStatic(in.getString(), in.getByte() != 0)),
              in.getByte() != 0));
    }
    Map<CallLocation, FrameMove> frames = new HashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      CallLocation from = readSite(in);
      CallLocation to = readSite(in);
      Map<Integer, Integer> positions = new HashMap<>();
      for (int values = in.getCount(Long.BYTES); values > 0; values--) {
        positions.put(in.getInt(), in.getInt());
      }
      frames.put(from, new FrameMove(to, positions));
    }
    List<String> lookups = in.getList(in::getString);
    Set<String> settings = Set.copyOf(in.getList(in::getString));
    in.end();
    return new Migration(names, classes, frames, lookups, settings);
  }

  private static CallLocation readSite(Decoder in) {
    return new CallLocation(in.getString(), in.getString(), in.getString(), in.getInt());
  }
}
