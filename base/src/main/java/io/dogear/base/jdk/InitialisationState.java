package io.dogear.base.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/**
 * Tells a class whose initialiser has failed from one whose initialiser has not run. Java code can
 * only find out by running the initialiser, so this reads HotSpot's own field. HotSpot publishes
 * the positions of its fields in a table, for debuggers.
 */
public final class InitialisationState {
  private static final long KLASS =
      UNSAFE.getInt(describe("java_lang_Class", "_klass_offset", "Address"));
  private static final long STATE = describe("InstanceKlass", "_init_state", "Offset");

  private InitialisationState() {}

  /** Whether every use of this class throws {@code NoClassDefFoundError}. */
  public static boolean hasFailed(Class<?> type) {
    // The error state is the only one after "fully initialised".
    return stateOf(type) > stateOf(Object.class);
  }

  private static int stateOf(Class<?> type) {
    return UNSAFE.getByteVolatile(null, UNSAFE.getLong(type, KLASS) + STATE);
  }

  /** One column of the table's row for a field of a C++ class. */
  private static long describe(String owner, String field, String column) {
    try (Arena arena = Arena.ofConfined()) {
      SymbolLookup jvm = SymbolLookup.libraryLookup(System.mapLibraryName("jvm"), arena);
      long stride = read(jvm, "gHotSpotVMStructEntryArrayStride");
      long ownerAt = read(jvm, "gHotSpotVMStructEntryTypeNameOffset");
      long fieldAt = read(jvm, "gHotSpotVMStructEntryFieldNameOffset");
      for (long row = read(jvm, "gHotSpotVMStructs");
          UNSAFE.getLong(row + ownerAt) != 0;
          row += stride) {
        if (pointsTo(row + fieldAt, field) && pointsTo(row + ownerAt, owner)) {
          return UNSAFE.getLong(row + read(jvm, "gHotSpotVMStructEntry" + column + "Offset"));
        }
      }
    }
    throw new LinkageError("this JVM does not describe " + owner + "::" + field);
  }

  private static long read(SymbolLookup jvm, String symbol) {
    return UNSAFE.getLong(jvm.findOrThrow(symbol).address());
  }

  private static boolean pointsTo(long pointer, String expected) {
    long text = UNSAFE.getLong(pointer);
    for (int i = 0; i < expected.length(); i++) {
      if (UNSAFE.getByte(text + i) != expected.charAt(i)) {
        return false;
      }
    }
    return UNSAFE.getByte(text + expected.length()) == 0;
  }
}
