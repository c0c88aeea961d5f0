package io.dogear.ckpt.declared.saved;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.jdk.hotspot.ImmutableCollectionSalt;
import io.dogear.image.loader.EnumHashes;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What orders the hash tables in a rank's variables, but belongs to the JVM: the identity hashes of
 * enum constants and classes, and the {@link ImmutableCollectionSalt}. A restarted rank takes them
 * over before its program starts, since set-up may hash the same constants before it declares its
 * variables.
 */
public final class SavedHashes {
  private static final String PART = "constant hashes";

  /** The hash of an enum constant or, if the constant's name is empty, of a class. */
  private record ConstantHash(String className, String constant, int hash) {}

  private final Set<ConstantHash> hashes = new LinkedHashSet<>();

  /** An empty set of hashes, to which the variables add as they are written. */
  public SavedHashes() {}

  /** Adds an enum constant or a class. */
  void add(Object key) {
    hashes.add(
        key instanceof Enum<?> constant
            ? new ConstantHash(
                constant.getDeclaringClass().getName(), constant.name(), key.hashCode())
            : new ConstantHash(((Class<?>) key).getName(), "", key.hashCode()));
  }

  /** Writes the hashes as a part. */
  public void write(PartSink parts) {
    Encoder out = new Encoder().putLong(ImmutableCollectionSalt.current());
    out.putList(
        List.copyOf(hashes),
        each -> out.putString(each.className).putString(each.constant).putInt(each.hash));
    SmallParts.write(parts, PART, out.toBytes());
  }

  /**
   * Gives this JVM the hashes of the JVM that wrote these parts. No class of the program is
   * initialised.
   */
  public static void adopt(PartSource parts, ClassLoader program) {
    if (!parts.has(PART)) {
      return;
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the hashes of constants");
    long salt = in.getLong();
    List<ConstantHash> saved =
        in.getList(() -> new ConstantHash(in.getString(), in.getString(), in.getInt()));
    in.end();
    ImmutableCollectionSalt.adopt(salt);
    if (IdentityHashes.works()) {
      // An enum is rewritten as it loads, so all must be known before any class is loaded.
      for (ConstantHash each : saved) {
        if (!each.constant.isEmpty()) {
          EnumHashes.expect(
              each.className, each.constant, made -> IdentityHashes.offer(made, each.hash));
        }
      }
      saved.forEach(each -> offer(each, program));
    }
  }

  private static void offer(ConstantHash saved, ClassLoader program) {
    try {
      Class<?> type = Class.forName(saved.className, false, program);
      if (saved.constant.isEmpty()) {
        IdentityHashes.offer(type, saved.hash);
      } else if (type.isEnum() && !program.equals(type.getClassLoader())) {
        for (Object constant : type.getEnumConstants()) {
          EnumHashes.made((Enum<?>) constant);
        }
      }
    } catch (ClassNotFoundException | LinkageError gone) {
      // If a variable still needs the class, restoring that variable says so.
    }
  }
}
