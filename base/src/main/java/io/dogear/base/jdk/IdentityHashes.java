package io.dogear.base.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads and sets identity hashes in HotSpot's object headers. A hash is only ever given to an
 * object that has none or that is in no table, so no table in this JVM is disturbed.
 *
 * <p>Each hash has a <em>serial</em>, by a one-to-one mapping that scatters consecutive serials.
 * Objects that get their hashes in the order of a traversal can so be indexed without cache misses,
 * and their hashes are stored in a byte each. The serial 0 stands for no hash.
 */
public final class IdentityHashes {
  private static final int SHIFT = 11;
  private static final int BITS = 0x7fff_ffff;
  private static final long LOCK_BITS = 3;
  private static final long UNLOCKED = 1;
  private static final int SCATTER = 0x9e37_79b9;
  private static final int SCATTER_INVERSE = 0x144c_bc89;
  private static final boolean WORKS = selfTest();

  private IdentityHashes() {}

  /** Whether this JVM keeps hashes where they are expected. Nothing else may be called if not. */
  public static boolean works() {
    return WORKS;
  }

  public static int hashOf(int serial) {
    return (serial * SCATTER) & BITS;
  }

  public static int serialOf(int hash) {
    return (hash * SCATTER_INVERSE) & BITS;
  }

  /** An object's hash, or 0 if it has none yet. A locked object is given a hash. */
  public static int peek(Object object) {
    long header = UNSAFE.getLong(object, 0L);
    return (header & LOCK_BITS) == UNLOCKED
        ? (int) (header >>> SHIFT) & BITS
        : System.identityHashCode(object);
  }

  /** Gives an object this hash unless it has one, and returns the hash that the object has now. */
  public static int offer(Object object, int hash) {
    if (giveIfNone(object, hash)) {
      return hash;
    }
    int present = peek(object);
    return present != 0 ? present : System.identityHashCode(object);
  }

  /** Gives an object this hash if it has none and is not locked, and says whether it did. */
  public static boolean giveIfNone(Object object, int hash) {
    long header = UNSAFE.getLong(object, 0L);
    return (header & ((long) BITS << SHIFT | LOCK_BITS)) == UNLOCKED
        && hash != 0
        && UNSAFE.compareAndSetLong(object, 0L, header, header | (long) hash << SHIFT);
  }

  /** Takes an object's hash away, unless the object is locked. No table may hold the object. */
  public static void remove(Object object) {
    long header = UNSAFE.getLong(object, 0L);
    if ((header & LOCK_BITS) == UNLOCKED) {
      UNSAFE.compareAndSetLong(object, 0L, header, header & ~((long) BITS << SHIFT));
    }
  }

  /**
   * Gives an object that was made just now this hash, in place of one that it got while it was
   * made. The caller must take it out of every table in which it is still to be found.
   */
  public static void replace(Object fresh, int hash) {
    long header = UNSAFE.getLong(fresh, 0L);
    if ((header & LOCK_BITS) == UNLOCKED && hash != 0) {
      UNSAFE.compareAndSetLong(
          fresh, 0L, header, (header & ~((long) BITS << SHIFT)) | (long) hash << SHIFT);
    }
  }

  /**
   * Gives the JDK classes that programs use as keys the same hashes in every JVM. Call it before
   * anything else: linking a lambda or a native function hashes the classes in its signature.
   */
  public static void pinCommonClasses() {
    Class<?>[] common = {
      boolean.class,
      byte.class,
      char.class,
      short.class,
      int.class,
      long.class,
      float.class,
      double.class,
      Boolean.class,
      Byte.class,
      Character.class,
      Short.class,
      Integer.class,
      Long.class,
      Float.class,
      Double.class,
      Void.class,
      Number.class,
      Object.class,
      String.class,
      CharSequence.class,
      Comparable.class,
      Class.class,
      Enum.class,
      Record.class,
      Iterable.class,
      Collection.class,
      List.class,
      ArrayList.class,
      Set.class,
      Map.class,
      HashMap.class
    };
    if (WORKS) {
      pin(void.class);
      for (Class<?> type : common) {
        pin(type);
        pin(type.arrayType());
      }
    }
  }

  /**
   * Gives a class loader that was made just now the same hash in every JVM. The JDK hashes a loader
   * in its constructor, so a restore would come too late. Log4j finds its context by that hash.
   */
  public static void pinLoader(ClassLoader fresh) {
    if (WORKS) {
      replace(fresh, hashOf(ClassLoader.class.getName().hashCode()));
    }
  }

  private static void pin(Class<?> type) {
    offer(type, hashOf(type.getName().hashCode()));
  }

  private static boolean selfTest() {
    Object hashed = new Object();
    int hash = System.identityHashCode(hashed);
    if (((int) (UNSAFE.getLong(hashed, 0L) >>> SHIFT) & BITS) != hash) {
      return false;
    }
    Object fresh = new Object();
    return offer(fresh, BITS) == BITS && System.identityHashCode(fresh) == BITS;
  }
}
