package io.dogear.datatype.buffer;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.plan.PackPlan;
import io.dogear.datatype.plan.Packer;
import io.dogear.datatype.plan.PlanVisitor;
import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A nested array, addressed in row-major order as if it were flat.
 *
 * <p>The first row at each level gives the array's shape. A program can replace rows at any time,
 * so every row is checked against that shape again whenever it is fetched.
 */
final class NestedArray extends PlanVisitor {
  private static final Object[] NOTHING = {};

  /** Binding checks every row of an array that has at most this many more than it moves. */
  private static final int ALWAYS_CHECKED = 32;

  private Object[] root = NOTHING;
  private int levels;

  /** For each level, the length of its arrays and the number of rows under each element. */
  private int[] lengths = new int[2];

  private long[] rowsUnder = new long[2];
  private Class<?> rowClass = Object.class;
  private int rowLength;
  private long rowBytes;
  private long rowCount;

  /** Null while a walk only checks its rows. */
  private @Nullable Packer packer;

  private @Nullable Object row;
  private long rowIndex;
  private long rowStart;

  static @Nullable Object firstRow(Object[] nested) {
    Object first = nested;
    // The limit ends the descent into an array that holds itself.
    for (int i = 0; i < 256 && first instanceof Object[] level && level.length > 0; i++) {
      first = level[0];
    }
    return first;
  }

  /** Takes an array's shape, and returns its size in bytes. */
  @SuppressWarnings("ReferenceEquality") // The descent ends at that very row.
  long bind(Object[] nested, TypeMap type) {
    Object first = firstRow(nested);
    if (first instanceof Object[] level && level.length == 0) {
      return 0;
    }
    Primitive found = BufferKinds.ofArray(first);
    if (first == null || found == null) {
      throw BufferKinds.refusal(
          nested, "does not begin with a row of primitives, which the datatype " + type + " needs");
    }
    BufferKinds.requireFit(nested, found, type);
    root = nested;
    rowClass = first.getClass();
    rowLength = Array.getLength(first);
    rowBytes = (long) rowLength * found.bytes();
    levels = 0;
    for (Object next = nested; next != first && next instanceof Object[] level; next = level[0]) {
      if (levels == lengths.length) {
        lengths = Arrays.copyOf(lengths, 2 * levels);
        rowsUnder = new long[2 * levels];
      }
      lengths[levels++] = level.length;
    }
    rowCount = 1;
    for (int level = levels - 1; level >= 0; level--) {
      rowsUnder[level] = rowCount;
      rowCount = Math.multiplyExact(rowCount, lengths[level]);
    }
    return Math.multiplyExact(rowCount, rowBytes);
  }

  void clear() {
    root = NOTHING;
    row = null;
  }

  /** Finds a ragged row before any byte moves, in time that follows the message's size. */
  void check(PackPlan plan, long at, long bytes) {
    if (rowCount <= ALWAYS_CHECKED + bytes / Long.BYTES) {
      for (long i = 0; i < rowCount; i++) {
        rowAt(i);
      }
    } else {
      rowAt(rowCount - 1);
      walk(null, plan, at, 0, bytes);
    }
  }

  void walk(@Nullable Packer packer, PackPlan plan, long at, long from, long bytes) {
    this.packer = packer;
    fetch(0);
    plan.walk(this, at, from, bytes);
  }

  @Override
  public void run(long at, long bytes) {
    while (bytes > 0) {
      long offset = seek(at);
      long some = Math.min(bytes, rowBytes - offset);
      if (packer != null) {
        packer.run(row, Memory.BYTES + offset, some);
      }
      at += some;
      bytes -= some;
    }
  }

  @Override
  public void strided(PackPlan body, long at, long stride, long count) {
    if (!body.isRun()) {
      super.strided(body, at, stride, count);
    } else if (stride % rowBytes == 0 && seek(at) + body.size() <= rowBytes) {
      downColumn(at - rowStart, body.size(), stride / rowBytes, count);
    } else if (packer != null && stride > 0 && stride <= rowBytes / 4) {
      alongRows(packer, body, at, stride, count);
    } else {
      super.strided(body, at, stride, count);
    }
  }

  private void downColumn(long offset, long bytes, long step, long count) {
    Packer flat = packer;
    for (long i = 0, index = rowIndex; i < count; i++, index += step) {
      Object next = rowAt(index);
      if (flat != null) {
        flat.run(next, Memory.BYTES + offset, bytes);
      }
    }
  }

  private void alongRows(Packer flat, PackPlan body, long at, long stride, long count) {
    while (count > 0) {
      long offset = seek(at);
      long room = rowBytes - offset - body.size();
      long some = room < 0 ? 1 : Math.min(count, room / stride + 1);
      if (room < 0) {
        run(at, body.size());
      } else {
        flat.over(row);
        flat.strided(body, Memory.BYTES + offset, stride, some);
      }
      at += some * stride;
      count -= some;
    }
  }

  /** Makes the row that holds a byte current, and returns the byte's offset in it. */
  private long seek(long at) {
    long offset = at - rowStart;
    if (offset < 0 || offset >= rowBytes) {
      fetch(offset > 0 && offset < 2 * rowBytes ? rowIndex + 1 : at / rowBytes);
    }
    return at - rowStart;
  }

  private void fetch(long index) {
    row = rowAt(index);
    rowIndex = index;
    rowStart = index * rowBytes;
  }

  private Object rowAt(long index) {
    Object[] parent = root;
    long rest = index;
    for (int level = 1; level < levels; level++) {
      Object next = parent[(int) (rest / rowsUnder[level - 1])];
      rest %= rowsUnder[level - 1];
      if (!(next instanceof Object[] array) || array.length != lengths[level]) {
        throw ragged(index, level, next, lengths[level]);
      }
      parent = array;
    }
    Object found = parent[(int) rest];
    if (found == null || found.getClass() != rowClass || Array.getLength(found) != rowLength) {
      throw ragged(index, levels, found, rowLength);
    }
    return found;
  }

  private DatatypeException ragged(long index, int depth, @Nullable Object found, int length) {
    var path = new StringBuilder();
    for (int level = 0; level < depth; level++) {
      path.append('[').append(index / rowsUnder[level] % lengths[level]).append(']');
    }
    String what = found == null ? "null" : "a " + found.getClass().getTypeName();
    if (found != null && found.getClass().isArray()) {
      what += " of length " + Array.getLength(found);
    }
    return BufferKinds.refusal(
        root, "is ragged: row " + path + " is " + what + ", but the first has length " + length);
  }
}
