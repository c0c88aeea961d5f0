package io.dogear.ckpt.declared.saved;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.heap.jvm.IdentityHashes;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.part.PartSource;
import io.dogear.ckpt.part.SmallParts;
import io.dogear.datatype.objects.ObjectFailure;
import io.dogear.datatype.objects.StoredObjects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The parts that hold variables. */
public final class SavedVariables {
  private SavedVariables() {}

  /**
   * Writes a variable and all that it reaches.
   *
   * @throws Declined if it reaches something that can't be saved
   */
  public static void write(
      PartSink parts, String name, @Nullable Object value, SavedHashes hashes) {
    try {
      SmallParts.write(parts, Catalog.partOf(name), StoredObjects.encode(value, hashes::add));
    } catch (ObjectFailure e) {
      throw new Declined("in the variable '" + name + "', " + e.getMessage());
    }
  }

  /**
   * Reads a rank's variable.
   *
   * @throws Refused if its classes have changed in a way that can't be followed
   */
  public static @Nullable Object read(PartSource parts, String name) {
    byte[] encoded = bytes(parts, name);
    try {
      return IdentityHashes.works()
          ? StoredObjects.decode(encoded, IdentityHashes::offer)
          : StoredObjects.decode(encoded, (object, _) -> System.identityHashCode(object));
    } catch (ObjectFailure e) {
      throw refusal(name, e);
    }
  }

  /**
   * Whether two ranks saved the same value. Equal objects may be encoded differently, as when the
   * order in a map depends on identity hashes.
   */
  public static boolean agree(PartSource one, PartSource other, String name) {
    if (!one.has(Catalog.partOf(name)) || !other.has(Catalog.partOf(name))) {
      return false;
    }
    try {
      return StoredObjects.areAlike(bytes(one, name), bytes(other, name));
    } catch (ObjectFailure e) {
      throw refusal(name, e);
    }
  }

  /** A checksum of what would be saved of a value, or empty if it can't be saved. */
  public static OptionalLong checksum(@Nullable Object value) {
    try {
      return OptionalLong.of(StoredObjects.checksum(StoredObjects.encode(value)));
    } catch (ObjectFailure e) {
      return OptionalLong.empty();
    }
  }

  private static byte[] bytes(PartSource parts, String name) {
    return SmallParts.read(parts, Catalog.partOf(name), Integer.MAX_VALUE - 8);
  }

  private static Refused refusal(String name, ObjectFailure cause) {
    return new Refused("in the variable '" + name + "', " + cause.getMessage());
  }
}
