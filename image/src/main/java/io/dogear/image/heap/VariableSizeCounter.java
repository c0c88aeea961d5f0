package io.dogear.image.heap;

import io.dogear.image.jdk.type.ClassOrigin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the {@link VariableSize}s while a heap is written, with no work for each object.
 *
 * <p>The walk is breadth first. So if a range of consecutive objects belongs to one variable, the
 * objects that this range is the first to reach are again a range, and belong to the same variable.
 * The counter keeps a queue of such ranges, and is called only where a range ends.
 */
final class VariableSizeCounter {
  private static final int LISTED_VARIABLES = 16;
  private static final long LEAST_LISTED_BYTES = 4096;

  /** How many fields deep the program's own objects are taken apart, and into how many fields. */
  private static final int MAX_FIELD_DEPTH = 3;

  private static final int MAX_FIELDS = 1024;

  private static final class Variable implements Comparable<Variable> {
    /** The number of the object that is the variable's value. */
    final int value;

    final int depth;
    long bytes;
    long objects;

    Variable(int value, int depth) {
      this.value = value;
      this.depth = depth;
    }

    @Override
    public int compareTo(Variable other) {
      return Long.compare(other.bytes, bytes);
    }
  }

  /** The objects from the end of the range before up to {@code end}. A root has no variable. */
  private static final class Range {
    int end;
    @Nullable Variable owner;
  }

  private final ObjectTable table;
  private final ReferencePath paths;
  private final ArrayDeque<Range> queue = new ArrayDeque<>();
  private final List<Variable> variables = new ArrayList<>();

  /** The frames of a recursion, or of several threads, share their variables' names. */
  private final Map<String, Variable> byName = new HashMap<>();

  private @Nullable Range current;

  /** Each node of a list is a range, so a range that has ended is used again. */
  private @Nullable Range spare;

  private int currentStart;
  private int queuedObjects;
  private long bytesBefore;
  private int fields;

  /** For a table that holds the roots and nothing else. */
  VariableSizeCounter(ObjectTable table, ReferencePath paths) {
    this.table = table;
    this.paths = paths;
    while (queuedObjects < table.size()) {
      enqueue(queuedObjects + 1, null);
    }
  }

  /**
   * Ends the current range, and begins the next.
   *
   * @param writtenBytes the size of the heap so far
   * @return the number of the object before which this must be called again
   */
  int nextRange(long writtenBytes) {
    if (current != null) {
      if (current.owner != null) {
        current.owner.bytes += writtenBytes - bytesBefore;
        current.owner.objects += current.end - currentStart;
      }
      int end = current.end;
      spare = current;
      enqueueReached(current.owner);
      currentStart = end;
    }
    bytesBefore = writtenBytes;
    current = queue.poll();
    return current == null ? table.size() : current.end;
  }

  private void enqueueReached(@Nullable Variable owner) {
    if (owner == null) {
      while (queuedObjects < table.size()) {
        enqueue(queuedObjects + 1, named(paths.step(currentStart, queuedObjects)));
      }
    } else if (owner.value == currentStart && hasFieldsWorthNaming(owner)) {
      Class<?> type = table.get(owner.value).getClass();
      while (queuedObjects < table.size()) {
        // The next node of a list or a tree is more of the same variable.
        boolean same = table.get(queuedObjects).getClass() == type;
        enqueue(queuedObjects + 1, same ? owner : newVariable(owner.depth + 1));
        fields++;
      }
    } else if (queuedObjects < table.size()) {
      enqueue(table.size(), owner);
    }
  }

  private boolean hasFieldsWorthNaming(Variable variable) {
    Class<?> type = table.get(variable.value).getClass();
    return variable.depth < MAX_FIELD_DEPTH
        && fields < MAX_FIELDS
        && !type.isArray()
        && !ClassOrigin.isJdk(type)
        && !ClassOrigin.isDogear(type);
  }

  private Variable named(String name) {
    Variable variable = byName.get(name);
    if (variable == null) {
      variable = newVariable(0);
      byName.put(name, variable);
    }
    return variable;
  }

  private Variable newVariable(int depth) {
    variables.add(new Variable(queuedObjects, depth));
    return variables.getLast();
  }

  private void enqueue(int end, @Nullable Variable owner) {
    Range range = spare == null ? new Range() : spare;
    spare = null;
    range.end = end;
    range.owner = owner;
    queue.add(range);
    queuedObjects = end;
  }

  /** The largest variables, once the last range has ended. */
  List<VariableSize> largest() {
    variables.sort(null);
    List<VariableSize> largest = new ArrayList<>();
    for (Variable variable : variables) {
      if (variable.bytes < LEAST_LISTED_BYTES || largest.size() == LISTED_VARIABLES) {
        break;
      }
      String type = ClassOrigin.shortName(table.get(variable.value).getClass());
      largest.add(
          new VariableSize(paths.path(variable.value), type, variable.bytes, variable.objects));
    }
    return largest;
  }
}
