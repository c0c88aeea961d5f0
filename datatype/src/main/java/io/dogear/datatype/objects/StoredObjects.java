package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.unsafe.UnsafeOutput;
import java.io.InvalidObjectException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Encodes an object for a later version of its program: a version, a {@link StoredGraph}, and the
 * identity hashes that the order of its hash tables may depend on.
 */
public final class StoredObjects {
  /** Has only the entries of hash tables, and no identity hashes. */
  private static final byte ENTRIES_ONLY = 1;

  private static final byte WITH_LAYOUTS = 2;

  private static final IdentityHashRestorer NO_IDENTITIES =
      (object, _) -> System.identityHashCode(object);

  private StoredObjects() {}

  /** The object and all that it reaches. */
  public static byte[] encode(@Nullable Object object) {
    return encode(object, _ -> {});
  }

  /**
   * The object and all that it reaches.
   *
   * @param constants is given each enum constant and class whose identity hash may matter. Decoding
   *     does not make these, so they need their hashes before the program first hashes them
   */
  public static byte[] encode(@Nullable Object object, Consumer<Object> constants) {
    StoredGraph graph = new StoredGraph(ObjectCodec.contextLoader(), true);
    List<Object> written = new ArrayList<>();
    graph.observe((each, _) -> written.add(each));
    try {
      UnsafeOutput out = graph.emptyOutput();
      out.writeByte(WITH_LAYOUTS);
      graph.writeClassAndObject(out, object);
      int graphEnd = out.position();
      boolean needed = graph.tables().keysMayHashByIdentity();
      List<Object> hashed = needed ? written : List.of();
      out.writeInt(hashed.size());
      hashed.forEach(each -> out.writeInt(System.identityHashCode(each)));
      hashed.stream().filter(Class.class::isInstance).forEach(constants);
      for (Enum<?> constant : needed ? graph.enumConstants() : List.<Enum<?>>of()) {
        out.writeString(nameOf(constant));
        out.writeInt(constant.hashCode());
        constants.accept(constant);
      }
      out.writeInt(graphEnd);
      return out.toBytes();
    } catch (RuntimeException | StackOverflowError e) {
      throw ObjectCodec.failure("save", e);
    }
  }

  /** A new object, whose hash tables may have another order if their keys hash by identity. */
  public static @Nullable Object decode(byte[] encoded) {
    return decode(encoded, NO_IDENTITIES, false);
  }

  /**
   * A new object, of classes from the thread's context class loader, whose hash tables have the
   * order that they had.
   *
   * @throws ObjectCodecException also if a table's order depends on a hash that can't be restored
   */
  public static @Nullable Object decode(byte[] encoded, IdentityHashRestorer identities) {
    return decode(encoded, identities, true);
  }

  private static @Nullable Object decode(
      byte[] encoded, IdentityHashRestorer identities, boolean exact) {
    if (encoded.length == 0 || (encoded[0] != ENTRIES_ONLY && encoded[0] != WITH_LAYOUTS)) {
      throw new ObjectCodecException("the objects are not of version 1 or 2", null);
    }
    boolean withLayouts = encoded[0] == WITH_LAYOUTS;
    StoredGraph graph = new StoredGraph(ObjectCodec.contextLoader(), withLayouts);
    try {
      SavedHashes hashes = withLayouts ? new SavedHashes(encoded, identities) : null;
      if (hashes != null) {
        graph.observe(hashes::restore);
      }
      Object object = graph.readClassAndObject(new BoundedInput(encoded, 1, encoded.length));
      if (hashes != null) {
        graph.enumConstants().forEach(hashes::restore);
        graph.tables().verify(exact && hashes.anyLost);
      }
      graph.validate();
      return object;
    } catch (InvalidObjectException | RuntimeException | StackOverflowError e) {
      throw ObjectCodec.failure("restore", e);
    }
  }

  /**
   * A checksum of the value in an encoding. It leaves out the identity hashes, some of which belong
   * to objects that were made only for that encoding.
   */
  public static long checksum(byte[] encoded) {
    CRC32C sum = new CRC32C();
    sum.update(encoded, 0, graphEnd(encoded));
    return sum.getValue();
  }

  private static int graphEnd(byte[] encoded) {
    return encoded[0] == ENTRIES_ONLY
        ? encoded.length
        : ByteBuffer.wrap(encoded)
            .order(ByteOrder.LITTLE_ENDIAN)
            .getInt(encoded.length - Integer.BYTES);
  }

  /** Whether two encodings hold the same value, whatever their identity hashes and layouts. */
  public static boolean areAlike(byte[] one, byte[] other) {
    if (Arrays.equals(one, other)) {
      return true;
    }
    Object first = decode(one);
    Object second = decode(other);
    return Objects.deepEquals(first, second)
        || Arrays.equals(entriesOnly(first), entriesOnly(second));
  }

  private static byte[] entriesOnly(@Nullable Object object) {
    GraphKryo graph = new StoredGraph(ObjectCodec.contextLoader(), false);
    try {
      UnsafeOutput out = graph.emptyOutput();
      graph.writeClassAndObject(out, object);
      return out.toBytes();
    } catch (RuntimeException | StackOverflowError e) {
      throw ObjectCodec.failure("compare", e);
    }
  }

  private static String nameOf(Enum<?> constant) {
    return constant.getDeclaringClass().getName() + "." + constant.name();
  }

  /** The identity hashes at the end of an encoding. */
  private static final class SavedHashes {
    private final IdentityHashRestorer identities;
    private final int[] byNumber;
    private final Map<String, Integer> byConstant = new HashMap<>();
    boolean anyLost;

    SavedHashes(byte[] encoded, IdentityHashRestorer identities) {
      this.identities = identities;
      Input in = new BoundedInput(encoded, graphEnd(encoded), encoded.length - Integer.BYTES);
      byNumber = in.readInts(Objects.checkIndex(in.readInt(), encoded.length / Integer.BYTES));
      while (in.position() < in.limit()) {
        byConstant.put(in.readString(), in.readInt());
      }
    }

    void restore(Object object, int number) {
      if (number < byNumber.length
          && identities.offer(object, byNumber[number]) != byNumber[number]) {
        anyLost = true;
      }
    }

    void restore(Enum<?> constant) {
      Integer hash = byConstant.get(nameOf(constant));
      anyLost |= hash != null && identities.offer(constant, hash) != hash;
    }
  }
}
