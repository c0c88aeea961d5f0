package io.dogear.image.heap;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.jdk.type.FieldLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The objects of an {@link ObjectTable} by their numbers, without a reference to each.
 *
 * <p>The numbers are divided into chunks, and only as many are cached as memory allows. Any other
 * chunk is <em>rebuilt</em> when it is needed: each of its objects is either among the {@link
 * HashedObjects}, or is in its parent's next slot that holds the right temporary hash. A rebuild
 * may need the parents' chunks rebuilt in turn.
 *
 * <p>Two rules keep the work in proportion to the number of objects. A chunk stays for good, or is
 * <em>pinned</em>, if a rebuild would otherwise go through too many generations, as in a long list.
 * It is also pinned once it has been rebuilt too often, as in a graph with references at random.
 */
final class ObjectChunks {
  private static final int SHIFT = 8;
  static final int OBJECTS = 1 << SHIFT;
  private static final int LEAST_CACHED_CHUNKS = 1 << 11;

  private static final int MOST_GENERATIONS = 8;

  /** The walk alone may rebuild a chunk once for each generation, and that should not pin it. */
  private static final int MOST_REBUILDS = 12;

  private static final int REBUILDS_PER_LOOK_UP = 4;
  private static final int CHUNK_BYTES = 40;
  private static final int ARRAY_BYTES = OBJECTS * Integer.BYTES;

  private static final class Chunk {
    /** The first of the hashed objects whose number is not below this chunk's. */
    int firstEntry;

    /** The slot of the first object that has a temporary hash. */
    int firstSlot = ObjectTable.NO_SLOT;

    /** The longest chain of other chunks that a rebuild may need. */
    byte generations;

    byte rebuilds;
    boolean pinned;
    Object @Nullable [] objects;
  }

  private final int firstSerial;
  private final ParentNumbers parents;
  private final HashedObjects hashed;
  private final WalkMemory memory;
  private final List<Chunk> chunks = new ArrayList<>();

  /** Holds no chunk that is being filled or rebuilt, since its array may be used again. */
  private final ArrayDeque<Chunk> cached = new ArrayDeque<>();

  private final BitSet withSharedHashes = new BitSet();
  private int mostCached = LEAST_CACHED_CHUNKS;
  private Chunk last = new Chunk();
  private int size;
  private int entries;
  private int arrays;

  /** The chunk of parents that {@link #last} was last found to depend on. */
  private int parentChunk;

  ObjectChunks(int firstSerial, ParentNumbers parents, HashedObjects hashed, WalkMemory memory) {
    this.memory = memory;
    this.firstSerial = firstSerial;
    this.parents = parents;
    this.hashed = hashed;
  }

  /** About how much of the heap the chunks take. */
  long bytes() {
    return (long) chunks.size() * CHUNK_BYTES + (long) arrays * ARRAY_BYTES;
  }

  /** Appends an object. One without a slot must be the next of the hashed objects. */
  void add(Object object, int parent, int slot) {
    if (size % OBJECTS == 0) {
      startChunk();
    }
    requireNonNull(last.objects)[size++ & (OBJECTS - 1)] = object;
    if (slot == ObjectTable.NO_SLOT) {
      entries++;
    } else if (parent >>> SHIFT != parentChunk) {
      dependOn(parent >>> SHIFT, slot);
    }
  }

  Object get(int number) {
    return objectsOf(number >>> SHIFT, 1)[number & (OBJECTS - 1)];
  }

  /** Fetches the objects of the chunk that starts at this number. */
  void prefetch(int number) {
    Prefetcher.fetch(objectsOf(number >>> SHIFT, 1), 0);
  }

  /** Notes that some object has the hash which the object with this number may get. */
  void noteSharedHash(int number) {
    withSharedHashes.set(number >>> SHIFT);
  }

  /** As {@link #get}, for numbers that may come in any order. */
  Object lookUp(int number) {
    return objectsOf(number >>> SHIFT, REBUILDS_PER_LOOK_UP)[number & (OBJECTS - 1)];
  }

  /** Ends the use of the chunks. It goes backwards, as a rebuild needs the earlier hashes. */
  void removeTemporaryHashes() {
    while (!chunks.isEmpty()) {
      int index = chunks.size() - 1;
      Chunk chunk = chunks.get(index);
      try {
        if (chunk.firstSlot != ObjectTable.NO_SLOT) {
          removeTemporaryHashes(index, objectsOf(index, 0));
        }
      } catch (WalkAbandonedException | OutOfMemoryError e) {
        // The hashes that stay are as good as any others.
      }
      chunks.removeLast();
    }
  }

  private void removeTemporaryHashes(int index, Object[] objects) {
    Prefetcher.fetch(objects, 0);
    int entry = chunks.get(index).firstEntry;
    for (int number = index << SHIFT, end = end(index); number < end; number++) {
      if (hashed.isEntry(entry, number)) {
        entry++;
      } else {
        IdentityHashes.remove(objects[number & (OBJECTS - 1)]);
      }
    }
  }

  private void startChunk() {
    if (chunks.size() == LEAST_CACHED_CHUNKS) {
      mostCached = Math.clamp(memory.spareBytes() / ARRAY_BYTES, mostCached, Integer.MAX_VALUE);
    }
    Chunk next = new Chunk();
    next.firstEntry = entries;
    next.objects = emptyArray();
    if (size > 0) {
      cached.add(last);
    }
    chunks.add(next);
    last = next;
    parentChunk = -1;
  }

  private void dependOn(int index, int slot) {
    parentChunk = index;
    if (last.firstSlot == ObjectTable.NO_SLOT) {
      last.firstSlot = slot;
    }
    if (index < chunks.size() - 1) {
      Chunk parent = chunks.get(index);
      if (parent.generations == MOST_GENERATIONS) {
        Object[] _ = objectsOf(index, 0);
        pin(parent);
      }
      last.generations = (byte) Math.max(last.generations, parent.generations + 1);
    }
  }

  private static void pin(Chunk chunk) {
    chunk.pinned = true;
    chunk.generations = 0;
  }

  private Object[] objectsOf(int index, int cost) {
    Object[] objects = chunks.get(index).objects;
    return objects != null ? objects : rebuild(index, cost);
  }

  private Object[] rebuild(int index, int cost) {
    Chunk chunk = chunks.get(index);
    Object[] objects = emptyArray();
    int entry = chunk.firstEntry;
    int slot = chunk.firstSlot;
    int parentNumber = ObjectTable.NO_PARENT;
    boolean hasOneParent = parents.get(index << SHIFT) == parents.get(end(index) - 1);
    boolean hasSharedHashes = withSharedHashes.get(index);
    Object parent = this;
    FieldLayout layout = FieldLayout.NONE;
    for (int number = index << SHIFT, end = end(index); number < end; number++) {
      if (hashed.isEntry(entry, number)) {
        objects[number & (OBJECTS - 1)] = hashed.object(entry++);
        continue;
      }
      int next = hasOneParent && parentNumber >= 0 ? parentNumber : parents.get(number);
      if (next != parentNumber) {
        slot = parentNumber == ObjectTable.NO_PARENT ? slot : 0;
        parentNumber = next;
        Class<?> before = parent.getClass();
        Object[] siblings =
            next >>> SHIFT == index ? objects : objectsOf(next >>> SHIFT, Math.min(cost, 1));
        parent = siblings[next & (OBJECTS - 1)];
        layout = parent.getClass() == before ? layout : FieldLayout.of(parent.getClass());
        if (parent instanceof Object[] elements) {
          Prefetcher.fetch(elements, slot);
        }
      }
      Object child;
      do {
        child = referent(parent, layout, slot++);
      } while (child == null || !hasTemporaryHash(child, number, hasSharedHashes));
      objects[number & (OBJECTS - 1)] = child;
    }
    chunk.objects = objects;
    cached.add(chunk);
    chunk.rebuilds += (byte) cost;
    if (chunk.rebuilds >= MOST_REBUILDS) {
      pin(chunk);
    }
    return objects;
  }

  private static @Nullable Object referent(Object parent, FieldLayout layout, int slot) {
    if (parent instanceof Object[] elements && slot < elements.length) {
      return elements[slot];
    } else if (slot < layout.size()) {
      return layout.referent(parent, slot);
    }
    throw new WalkAbandonedException(
        "a " + parent.getClass().getName() + " was changed while the heap was being saved");
  }

  /** An object in an earlier slot may have had the same hash all along, but then has an entry. */
  private boolean hasTemporaryHash(Object object, int number, boolean mayBeShared) {
    int serial = (firstSerial + number) & Integer.MAX_VALUE;
    return IdentityHashes.peek(object) == IdentityHashes.hashOf(serial)
        && !(mayBeShared && hashed.find(object, serial) >= 0);
  }

  private int end(int index) {
    return Math.min(size, (index + 1) << SHIFT);
  }

  /** Takes the array of the oldest cached chunk if the cache is full, so there is no garbage. */
  private Object[] emptyArray() {
    while (cached.size() >= mostCached) {
      Chunk oldest = cached.remove();
      if (!oldest.pinned) {
        Object[] objects = requireNonNull(oldest.objects);
        oldest.objects = null;
        return objects;
      }
    }
    arrays++;
    return new Object[OBJECTS];
  }
}
