package io.dogear.image.heap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.Obstacles;
import io.dogear.base.jdk.Memory;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.image.jdk.type.UncheckedAccess;
import io.dogear.image.loader.ProgramLoader;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds addresses of saved off-heap memory that the program keeps as numbers. The memory comes back
 * elsewhere, so such an address would point at anything.
 *
 * <p>A number counts as an address if it lies within that memory. The search is made only if one of
 * the program's classes could read through an address, which takes {@code Unsafe} or a restricted
 * method of {@code java.lang.foreign}.
 */
final class NativeAddresses {
  private static final String THING = "an address of off-heap memory that is kept as a number";
  private static final String ADVICE =
      "; the memory moves in a restart, so keep the buffer or the segment, and an offset";

  /** Smaller numbers are far more often counts, and Linux maps the C heap above them. */
  private static final long LOWEST_ADDRESS = 1L << 32;

  private static final ClassValue<long[]> LONG_FIELDS =
      new ClassValue<>() {
        @Override
        protected long[] computeValue(Class<?> type) {
          // The JDK's buffers and segments have addresses too, but those are restored.
          boolean isBox = type == Long.class || type == AtomicLong.class;
          if (type.isArray() || (ClassOrigin.isJdk(type) && !isBox)) {
            return new long[0];
          }
          FieldLayout layout = FieldLayout.of(type);
          return IntStream.range(0, layout.size())
              .filter(i -> layout.type(i) == long.class)
              .filter(i -> isBox || !ClassOrigin.isJdk(layout.field(i).getDeclaringClass()))
              .mapToLong(layout::offset)
              .toArray();
        }
      };

  // The end of each piece of memory, by its start.
  private final TreeMap<Long, Long> memory = new TreeMap<>();
  private final Map<Long, Long> copied = new HashMap<>();
  private final Map<Long, Long> fixed = new HashMap<>();

  /** Numbers that may be addresses, each with a variable that holds it. */
  private final Map<Long, String> inVariables = new LinkedHashMap<>();

  private long lowest = Long.MAX_VALUE;
  private long highest;

  /** Notes a buffer or a segment whose bytes have been saved. */
  void copied(long address, long bytes) {
    copied.put(address, address + bytes);
  }

  /** Notes raw memory whose bytes have been saved, and which keeps its address. */
  void fixed(long address, long bytes) {
    fixed.put(address, address + bytes);
  }

  /** Notes a piece of memory that will come back elsewhere. */
  void moving(long address, long bytes) {
    if (bytes > 0 && address >= LOWEST_ADDRESS) {
      memory.put(address, address + bytes);
      lowest = Math.min(lowest, address);
      highest = Math.max(highest, address + bytes);
    }
  }

  /** Notes a number in a record, such as the record of the frames or of the static fields. */
  void variable(long value, String role) {
    if (value >= LOWEST_ADDRESS && value < LOWEST_ADDRESS << 16) {
      inVariables.putIfAbsent(value, role);
    }
  }

  /** Declines if a saved variable, object or piece of memory holds an address. */
  void check(ObjectTable objects, ReferencePath paths, ClassLoader program) {
    if (memory.isEmpty() || !(program instanceof ProgramLoader loader)) {
      return;
    }
    boolean followsPointers = mentions(loader, UncheckedAccess.POINTER_METHODS);
    if (!followsPointers && !mentions(loader, UncheckedAccess.UNSAFE_NAMES)) {
      return;
    }
    for (int number = 0; number < objects.size(); number++) {
      if (holdsAddress(objects.get(number))) {
        String holder = ClassOrigin.shortName(objects.get(number).getClass());
        throw paths.locate(
            new CheckpointDeclinedException(THING + " in a " + holder + ADVICE), number);
      }
    }
    Obstacles variables = new Obstacles();
    inVariables.forEach(
        (value, role) -> {
          if (isAddress(value)) {
            variables.add(
                new CheckpointDeclinedException("can't save " + THING + " at " + role + ADVICE));
          }
        });
    variables.throwIfAny();
    if (followsPointers && copied.entrySet().stream().anyMatch(this::holdsPointer)) {
      throw new CheckpointDeclinedException(
          "can't save " + THING + " in a memory segment" + ADVICE);
    }
    if (fixed.entrySet().stream().anyMatch(this::holdsPointer)) {
      throw new CheckpointDeclinedException("can't save " + THING + " in raw memory" + ADVICE);
    }
  }

  private static boolean mentions(ProgramLoader loader, List<String> names) {
    return Stream.concat(loader.classes().stream(), loader.generated().all().stream())
        .map(loaded -> new String(loaded.original().bytes(), ISO_8859_1))
        .anyMatch(text -> names.stream().anyMatch(text::contains));
  }

  private boolean holdsAddress(Object object) {
    if (object instanceof long[] values) {
      for (long value : values) {
        if (isAddress(value)) {
          return true;
        }
      }
    }
    for (long offset : LONG_FIELDS.get(object.getClass())) {
      if (isAddress(Memory.getLong(object, offset))) {
        return true;
      }
    }
    return false;
  }

  private boolean holdsPointer(Map.Entry<Long, Long> piece) {
    long end = piece.getValue();
    for (long at = (piece.getKey() + 7) & -Long.BYTES; at + Long.BYTES <= end; at += Long.BYTES) {
      if (isAddress(Memory.getLong(at))) {
        return true;
      }
    }
    return false;
  }

  private boolean isAddress(long value) {
    if (value < lowest || value > highest) {
      return false;
    }
    Map.Entry<Long, Long> piece = memory.floorEntry(value);
    return piece != null && value <= piece.getValue();
  }
}
