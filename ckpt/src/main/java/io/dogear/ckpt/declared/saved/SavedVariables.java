package io.dogear.ckpt.declared.saved;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.datatype.objects.ObjectCodecException;
import io.dogear.datatype.objects.StoredObjects;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The parts that hold variables. */
public final class SavedVariables {
  private SavedVariables() {}

  /**
   * Writes a variable and all that it reaches.
   *
   * @throws CheckpointDeclinedException if the variable reaches something that can't be saved
   */
  public static void write(
      PartSink parts, String name, @Nullable Object value, SavedHashes hashes) {
    try {
      SmallParts.write(
          parts, DeclaredCatalog.partOf(name), StoredObjects.encode(value, hashes::add));
    } catch (ObjectCodecException e) {
      throw new CheckpointDeclinedException("in the variable '" + name + "', " + e.getMessage());
    }
  }

  /**
   * Reads a rank's variable.
   *
   * @throws RestartRefusedException if its classes have changed in a way that can't be followed
   */
  public static @Nullable Object read(PartSource parts, String name) {
    byte[] encoded = bytes(parts, name);
    try {
      return IdentityHashes.works()
          ? StoredObjects.decode(encoded, IdentityHashes::offer)
          : StoredObjects.decode(encoded, (object, _) -> System.identityHashCode(object));
    } catch (ObjectCodecException e) {
      throw refusal(name, e);
    }
  }

  /**
   * Whether two ranks saved the same value. Equal objects may be encoded differently, as when the
   * order in a map depends on identity hashes.
   */
  public static boolean agree(PartSource one, PartSource other, String name) {
    if (!one.has(DeclaredCatalog.partOf(name)) || !other.has(DeclaredCatalog.partOf(name))) {
      return false;
    }
    try {
      return StoredObjects.areAlike(bytes(one, name), bytes(other, name));
    } catch (ObjectCodecException e) {
      throw refusal(name, e);
    }
  }

  /** A checksum of what would be saved of a value, or empty if it can't be saved. */
  public static OptionalLong checksum(@Nullable Object value) {
    try {
      return OptionalLong.of(StoredObjects.checksum(StoredObjects.encode(value)));
    } catch (ObjectCodecException e) {
      return OptionalLong.empty();
    }
  }

  private static byte[] bytes(PartSource parts, String name) {
    return SmallParts.read(parts, DeclaredCatalog.partOf(name), Integer.MAX_VALUE - 8);
  }

  private static RestartRefusedException refusal(String name, ObjectCodecException cause) {
    return new RestartRefusedException("in the variable '" + name + "', " + cause.getMessage());
  }
}
