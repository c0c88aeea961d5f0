package io.dogear.datatype.objects;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The objects of one message, by their numbers from 0. */
final class NumberedObjects {
  private static final int FEW = 32;
  private static final int MOST_KEPT = 1 << 18;
  private static final int MOST = 1 << 30;

  private @Nullable Object[] objects = new Object[FEW];
  private int size;

  int size() {
    return size;
  }

  /** Gives an object the next number, and returns that number. */
  int add(@Nullable Object object) {
    if (size == objects.length) {
      grow();
    }
    objects[size] = object;
    return size++;
  }

  private void grow() {
    if (size == MOST) {
      throw BoundedOutput.tooLarge();
    }
    objects = Arrays.copyOf(objects, Math.min(2 * size, MOST));
  }

  @Nullable Object get(int number) {
    return objects[Objects.checkIndex(number, size)];
  }

  void set(int number, Object object) {
    objects[number] = object;
  }

  /**
   * Forgets all objects. A large array is replaced, because the garbage collector must track each
   * store into an array that has grown old.
   */
  void clear() {
    if (size <= FEW) {
      Arrays.fill(objects, 0, size, null);
    } else {
      objects = new Object[Math.min(size, MOST_KEPT)];
    }
    size = 0;
  }
}
