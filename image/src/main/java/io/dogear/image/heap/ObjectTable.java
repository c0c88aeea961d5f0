package io.dogear.image.heap;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.jdk.type.JdkConstants;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Numbers objects in the order in which they are reached. It is also the queue of the traversal.
 *
 * <p>An object without an identity hash gets one whose serial follows from the object's number. So
 * the object's header tells its number, and {@link ObjectChunks} confirms that number. In a large
 * heap most such hashes are <em>temporary</em>: they are not stored, and {@link #finish} removes
 * them. They must go, because a full garbage collection needs 16 bytes of native memory for each
 * object that has a hash. An object with a temporary hash takes less than a byte here. Any other
 * object is among the {@link HashedObjects}, and takes 5 to 22 bytes.
 */
final class ObjectTable {
  static final int NO_PARENT = -1;

  /** Stands for the slot of an object that might not be found in its parent again. */
  static final int NO_SLOT = -1;

  /** The hashes of this many objects cost too little to be worth removing. */
  static final int LASTING_HASHES = 1 << 16;

  private static final int MOST_OBJECTS = 1 << 30;

  /** Starts anywhere, so that new serials seldom repeat those of restored objects. */
  private static final AtomicInteger UNUSED_SERIAL = new AtomicInteger((int) System.nanoTime());

  private final int firstSerial = UNUSED_SERIAL.get();
  private final ParentNumbers parents = new ParentNumbers();
  private final HashedObjects hashed = new HashedObjects();
  private final ObjectChunks chunks;
  private final Predicate<Object> needsNoHash;
  private final WalkMemory memory;
  private int size;
  private int taken;
  private int takenEntries;
  private boolean temporary;

  /**
   * Starts a table.
   *
   * @param needsNoHash whether nothing relies on an object's new hash once the walk is over
   */
  ObjectTable(Predicate<Object> needsNoHash, WalkMemory memory) {
    this.needsNoHash = needsNoHash;
    this.memory = memory;
    chunks = new ObjectChunks(firstSerial, parents, hashed, memory);
  }

  int size() {
    return size;
  }

  Object get(int number) {
    return chunks.get(number);
  }

  /** The object through which this one was first reached. */
  int parent(int number) {
    return parents.get(number);
  }

  /**
   * An object's number. One that is new to the table gets the number {@link #size()}, and has an
   * identity hash from then on.
   *
   * @param parent no lower than in any earlier call
   * @param slot the object's index among the parent's elements, or among the fields of the parent's
   *     whole layout. A parent's slots must come in order, with none left out.
   */
  int number(Object object, int parent, int slot) {
    if (IdentityHashes.peek(object) == 0) {
      if (size % ObjectChunks.OBJECTS == 0) {
        checkMemory();
      }
      if (slot != NO_SLOT
          && size >= LASTING_HASHES
          && needsNoHash.test(object)
          && IdentityHashes.giveIfNone(object, IdentityHashes.hashOf(firstSerial + size))) {
        return add(object, parent, slot);
      }
    }
    return numberOfHashed(object, parent);
  }

  @SuppressWarnings("ReferenceEquality")
  private int numberOfHashed(Object object, int parent) {
    checkMemory();
    int serial =
        IdentityHashes.serialOf(
            IdentityHashes.offer(object, IdentityHashes.hashOf(firstSerial + size)));
    int guess = (serial - firstSerial) & Integer.MAX_VALUE;
    if (size >= LASTING_HASHES && guess >= size && guess < MOST_OBJECTS) {
      chunks.noteSharedHash(guess);
    }
    int known = hashed.find(object, serial);
    if (known >= 0) {
      return known;
    }
    if (guess >= LASTING_HASHES && guess < size && chunks.lookUp(guess) == object) {
      return guess;
    }
    hashed.add(object, serial, size);
    return add(object, parent, NO_SLOT);
  }

  /** Takes the next object from the queue, which must not be empty. */
  Object next() {
    if (taken % ObjectChunks.OBJECTS == 0) {
      chunks.prefetch(taken);
    }
    temporary = !hashed.isEntry(takenEntries, taken);
    takenEntries += temporary ? 0 : 1;
    return chunks.get(taken++);
  }

  /** Whether the hash of the object that was last taken from the queue is temporary. */
  boolean hasTemporaryHash() {
    return temporary;
  }

  /** Removes the temporary hashes, and leaves the unused serials to the next table. */
  void finish() {
    UNUSED_SERIAL.set(firstSerial + size);
    if (size > hashed.size()) {
      try {
        chunks.removeTemporaryHashes();
      } finally {
        JdkConstants.rehash();
      }
    }
  }

  private int add(Object object, int parent, int slot) {
    parents.add(parent);
    chunks.add(object, parent, slot);
    return size++;
  }

  private void checkMemory() {
    if (size >= MOST_OBJECTS) {
      throw new WalkAbandonedException(
          "over " + MOST_OBJECTS + " objects; keep data in primitive arrays");
    }
    memory.check(size, size - hashed.size(), parents.bytes() + hashed.bytes() + chunks.bytes());
  }
}
