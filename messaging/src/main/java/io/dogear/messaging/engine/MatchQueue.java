package io.dogear.messaging.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Posted receives or unexpected messages, searched for the oldest match.
 *
 * <p>Entries lie in lists by context and source, oldest first, so the match is nearly always at a
 * front. Searches walk the lists until they have taken as long as a hash index would have. Then an
 * index is built, and kept until the queue is empty: no order of matching takes quadratic time.
 */
final class MatchQueue<T extends MessageTransfer> {
  /** Indexing an entry takes about as long as walking past this many. */
  private static final int STEPS_PER_ENTRY = 32;

  private static final int LISTS = Long.SIZE;

  // A shape is which of the two fields are wildcards.
  private static final int WILD_SOURCE = 1;
  private static final int WILD_TAG = 2;
  private static final int SHAPES = 4;

  private record Key(long contextId, int source, int tag) {
    static Key of(long contextId, int source, int tag, int shape) {
      return new Key(
          contextId,
          (shape & WILD_SOURCE) == 0 ? source : Engine.ANY_SOURCE,
          (shape & WILD_TAG) == 0 ? tag : Engine.ANY_TAG);
    }
  }

  private static final class Chain {
    @Nullable MessageTransfer first;
    @Nullable MessageTransfer last;
  }

  private final boolean holdsPatterns;
  private final Chain[] lists = new Chain[LISTS];

  /** A bit for each list that is not empty. */
  private long occupied;

  private long added;
  private long stepsLeft;
  private @Nullable Map<Key, SequencedSet<MessageTransfer>> index;
  private int indexedShapes;

  /** A queue whose entries have wildcards, or else one that is searched with wildcards. */
  MatchQueue(boolean holdsPatterns) {
    this.holdsPatterns = holdsPatterns;
    for (int i = 0; i < LISTS; i++) {
      lists[i] = new Chain();
    }
  }

  /** Whether two sources or two tags match, of which one may be the wildcard. */
  static boolean matches(int one, int other) {
    return one == other || Math.min(one, other) == Engine.ANY_SOURCE;
  }

  /** A hash. The two contexts of a communicator have adjacent ids, so they share no list. */
  private static int listOf(long contextId, int source) {
    return source == Engine.ANY_SOURCE ? LISTS - 1 : (2 * source + (int) contextId) & (LISTS - 1);
  }

  /** How many entries the queue has ever had. */
  long added() {
    return added;
  }

  boolean isIndexed() {
    return index != null;
  }

  boolean isEmpty() {
    return occupied == 0;
  }

  void add(T entry) {
    entry.order = ++added;
    int number = listOf(entry.contextId, entry.source);
    Chain list = lists[number];
    MessageTransfer last = list.last;
    if (last == null) {
      list.first = entry;
      occupied |= 1L << number;
    } else {
      last.next = entry;
      entry.previous = last;
    }
    list.last = entry;
    stepsLeft += STEPS_PER_ENTRY;
    if (index != null) {
      updateIndex(index, entry, true);
    }
  }

  boolean contains(T entry) {
    return entry.order != 0;
  }

  void remove(T entry) {
    int number = listOf(entry.contextId, entry.source);
    Chain list = lists[number];
    MessageTransfer before = entry.previous;
    MessageTransfer after = entry.next;
    if (before == null) {
      list.first = after;
    } else {
      before.next = after;
      entry.previous = null;
    }
    if (after == null) {
      list.last = before;
    } else {
      after.previous = before;
      entry.next = null;
    }
    entry.order = 0;
    if (index != null) {
      updateIndex(index, entry, false);
    }
    if (list.first == null) {
      occupied &= ~(1L << number);
      if (occupied == 0) {
        index = null;
        indexedShapes = 0;
        stepsLeft = 0;
      }
    }
  }

  /** The oldest entry that matches, left in the queue. */
  @SuppressWarnings("unchecked") // Only add() links entries.
  @Nullable T find(long contextId, int source, int tag) {
    long candidates =
        source == Engine.ANY_SOURCE
            ? occupied
            : occupied
                & (1L << listOf(contextId, source) | 1L << listOf(contextId, Engine.ANY_SOURCE));
    MessageTransfer oldest = null;
    for (; candidates != 0; candidates &= candidates - 1) {
      MessageTransfer entry = lists[Long.numberOfTrailingZeros(candidates)].first;
      for (int walked = 0; entry != null; entry = entry.next) {
        if (oldest != null && entry.order > oldest.order) {
          break;
        } else if (entry.contextId == contextId
            && matches(entry.source, source)
            && matches(entry.tag, tag)) {
          oldest = entry;
          break;
        } else if (++walked > STEPS_PER_ENTRY && (isIndexed() || --stepsLeft < 0)) {
          try {
            return (T) lookUp(contextId, source, tag);
          } catch (OutOfMemoryError e) {
            dropIndex();
          }
        }
      }
    }
    return (T) oldest;
  }

  /** The entry that was added last, if it is still there and has this context and source. */
  @SuppressWarnings("unchecked") // Only add() links entries.
  @Nullable T newest(long contextId, int source) {
    MessageTransfer last = lists[listOf(contextId, source)].last;
    return last != null && last.order == added ? (T) last : null;
  }

  /** All entries, oldest first. */
  @SuppressWarnings("unchecked") // Only add() links entries.
  List<T> toList() {
    List<T> entries = new ArrayList<>();
    for (Chain list : lists) {
      for (MessageTransfer entry = list.first; entry != null; entry = entry.next) {
        entries.add((T) entry);
      }
    }
    // Every rank comes here as it ends, and the start-up cache can't hold Comparator's own lambdas.
    entries.sort((one, other) -> Long.compare(one.order, other.order));
    return entries;
  }

  private @Nullable MessageTransfer lookUp(long contextId, int source, int tag) {
    int shapes = holdsPatterns ? (1 << SHAPES) - 1 : 1 << shapeOf(source, tag);
    if (index == null) {
      index = new HashMap<>();
    }
    if ((shapes & ~indexedShapes) != 0) {
      for (MessageTransfer entry : toList()) {
        reindex(index, entry, shapes & ~indexedShapes, true);
      }
      indexedShapes |= shapes;
    }
    MessageTransfer oldest = null;
    for (int shape = 0; shape < SHAPES; shape++) {
      SequencedSet<MessageTransfer> alike =
          (shapes & (1 << shape)) == 0 ? null : index.get(Key.of(contextId, source, tag, shape));
      if (alike != null && (oldest == null || alike.getFirst().order < oldest.order)) {
        oldest = alike.getFirst();
      }
    }
    return oldest;
  }

  /** The lists are complete without the index, so an index that does not fit is dropped. */
  private void updateIndex(
      Map<Key, SequencedSet<MessageTransfer>> byKey, MessageTransfer entry, boolean adding) {
    try {
      reindex(byKey, entry, indexedShapes, adding);
    } catch (OutOfMemoryError e) {
      dropIndex();
    }
  }

  /** Frees the index, and walks the lists until the queue is next empty. */
  private void dropIndex() {
    index = null;
    indexedShapes = 0;
    stepsLeft = Long.MAX_VALUE / 2;
  }

  private void reindex(
      Map<Key, SequencedSet<MessageTransfer>> byKey,
      MessageTransfer entry,
      int shapes,
      boolean adding) {
    int own = holdsPatterns ? 1 << shapeOf(entry.source, entry.tag) : shapes;
    for (int shape = 0; shape < SHAPES; shape++) {
      if ((own & (1 << shape)) != 0) {
        Key key = Key.of(entry.contextId, entry.source, entry.tag, shape);
        SequencedSet<MessageTransfer> alike =
            byKey.computeIfAbsent(key, _ -> new LinkedHashSet<>(2));
        if (adding) {
          alike.add(entry);
        } else if (alike.remove(entry) && alike.isEmpty()) {
          byKey.remove(key);
        }
      }
    }
  }

  private static int shapeOf(int source, int tag) {
    return (source == Engine.ANY_SOURCE ? WILD_SOURCE : 0) | (tag == Engine.ANY_TAG ? WILD_TAG : 0);
  }
}
