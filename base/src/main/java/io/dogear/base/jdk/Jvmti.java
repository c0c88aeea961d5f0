package io.dogear.base.jdk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Map;

/** Calls the running JVM's tool interface, with no agent and no native code of ours. */
public final class Jvmti {
  private static final int JNI_VERSION_1_8 = 0x10008;
  private static final int JVMTI_VERSION_1_2 = 0x30010200;
  private static final int CAN_TAG_OBJECTS = 1;
  private static final int CAN_REDEFINE_CLASSES = 1 << 9;

  // Indices in the function tables. JVMTI's documentation counts from one.
  private static final int VM_GET_ENV = 6;
  private static final int JNI_FIND_CLASS = 6;
  private static final int JNI_NEW_GLOBAL_REF = 21;
  private static final int REDEFINE_CLASSES = 87 - 1;
  private static final int ITERATE_OVER_REACHABLE_OBJECTS = 110 - 1;
  private static final int ADD_CAPABILITIES = 142 - 1;

  /** Takes arguments in registers, where a function ignores those that it has no use for. */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static final long VM = findVm();
  private static final long TOOL = environment(JVMTI_VERSION_1_2);

  private Jvmti() {}

  /** Starts a walk of the heap that has no callbacks, and so visits next to nothing. */
  public static void iterateOverReachableObjects() {
    require(CAN_TAG_OBJECTS);
    check(call(function(TOOL, ITERATE_OVER_REACHABLE_OBJECTS), TOOL, 0, 0));
  }

  /** Gives classes of the JDK new class files, which differ only in their methods' code. */
  public static void redefine(Map<Class<?>, byte[]> classFiles) {
    require(CAN_REDEFINE_CLASSES);
    long jni = environment(JNI_VERSION_1_8);
    MemorySegment findClass = function(jni, JNI_FIND_CLASS);
    MemorySegment newGlobalRef = function(jni, JNI_NEW_GLOBAL_REF);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment definitions = arena.allocate(JAVA_LONG, 3L * classFiles.size());
      int word = 0;
      for (Map.Entry<Class<?>, byte[]> entry : classFiles.entrySet()) {
        long name = arena.allocateFrom(entry.getKey().getName().replace('.', '/')).address();
        // A local reference lasts only until this thread next calls a native method.
        long type = call(newGlobalRef, jni, call(findClass, jni, name, 0), 0);
        definitions.setAtIndex(JAVA_LONG, word++, type);
        definitions.setAtIndex(JAVA_LONG, word++, entry.getValue().length);
        definitions.setAtIndex(
            JAVA_LONG, word++, arena.allocateFrom(JAVA_BYTE, entry.getValue()).address());
      }
      check(call(function(TOOL, REDEFINE_CLASSES), TOOL, classFiles.size(), definitions.address()));
    }
  }

  private static void require(int capability) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment capabilities = arena.allocate(JAVA_LONG, 2);
      capabilities.set(JAVA_LONG, 0, capability);
      check(call(function(TOOL, ADD_CAPABILITIES), TOOL, capabilities.address(), 0));
    }
  }

  private static long findVm() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG, 2);
      MemorySegment createdVms =
          SymbolLookup.libraryLookup(System.mapLibraryName("jvm"), arena)
              .findOrThrow("JNI_GetCreatedJavaVMs");
      check(call(createdVms, out.address(), 1, out.address() + Long.BYTES));
      return out.get(JAVA_LONG, 0);
    }
  }

  private static long environment(int version) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      check(call(function(VM, VM_GET_ENV), VM, out.address(), version));
      return out.get(JAVA_LONG, 0);
    }
  }

  /** A JavaVM and each environment start with the address of their table of functions. */
  private static MemorySegment function(long environment, int index) {
    long table = Memory.getLong(environment);
    return MemorySegment.ofAddress(Memory.getLong(table + (long) index * Long.BYTES));
  }

  private static long call(MemorySegment function, long first, long second, long third) {
    try {
      return (long) CALL.invokeExact(function, first, second, third, 0L, 0L);
    } catch (Throwable e) {
      throw new IllegalStateException("JVMTI can't be called", e);
    }
  }

  private static void check(long result) {
    if ((int) result != 0) {
      throw new IllegalStateException("JVMTI failed with error " + (int) result);
    }
  }
}
