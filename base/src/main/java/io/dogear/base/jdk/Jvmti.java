package io.dogear.base.jdk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Calls the running JVM's tool interface, with no agent and no native code of ours. */
public final class Jvmti {
  private static final int JNI_VERSION_1_8 = 0x10008;
  private static final int JVMTI_VERSION_1_2 = 0x30010200;
  private static final int CAN_TAG_OBJECTS = 1;
  private static final int CAN_GET_BYTECODES = 1 << 3;
  private static final int CAN_REDEFINE_CLASSES = 1 << 9;

  // Indices in the function tables. JVMTI's documentation counts from one.
  private static final int VM_GET_ENV = 6;
  private static final int JNI_GET_VERSION = 4;
  private static final int JNI_FIND_CLASS = 6;
  private static final int JNI_PUSH_LOCAL_FRAME = 19;
  private static final int JNI_POP_LOCAL_FRAME = 20;
  private static final int JNI_NEW_GLOBAL_REF = 21;
  private static final int JNI_DELETE_GLOBAL_REF = 22;
  private static final int JNI_GET_FIELD_ID = 94;
  private static final int JNI_GET_OBJECT_FIELD = 95;
  private static final int JNI_GET_STATIC_METHOD_ID = 113;
  private static final int JNI_CALL_STATIC_OBJECT_METHOD = 114;
  private static final int DEALLOCATE = 47 - 1;
  private static final int GET_BYTECODES = 75 - 1;
  private static final int GET_LOADED_CLASSES = 78 - 1;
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

  static {
    // The JDK compiles a method handle anew at its 128th call, which runs native methods. That must
    // not happen between two calls that pass on a local reference, so it is made to happen here.
    long jni = environment(JNI_VERSION_1_8);
    MemorySegment getVersion = function(jni, JNI_GET_VERSION);
    for (int calls = 0; calls < 128; calls++) {
      call(getVersion, jni, 0, 0);
    }
  }

  private Jvmti() {}

  /** Starts a walk of the heap that has no callbacks, and so visits next to nothing. */
  public static void iterateOverReachableObjects() {
    require(CAN_TAG_OBJECTS);
    check(call(function(TOOL, ITERATE_OVER_REACHABLE_OBJECTS), TOOL, 0, 0));
  }

  /** Every class that the JVM has loaded, arrays and hidden classes too. */
  public static synchronized Class<?>[] loadedClasses() {
    long jni = environment(JNI_VERSION_1_8);
    MemorySegment push = function(jni, JNI_PUSH_LOCAL_FRAME);
    MemorySegment pop = function(jni, JNI_POP_LOCAL_FRAME);
    MemorySegment getLoadedClasses = function(TOOL, GET_LOADED_CLASSES);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG, 2);
      long countAt = out.address();
      call(push, jni, 0, 0);
      long error = call(getLoadedClasses, TOOL, countAt, countAt + Long.BYTES);
      // A native method releases the local references of the top frame, so they get a frame above.
      call(push, jni, 0, 0);
      try {
        check(error);
        long references = out.get(JAVA_LONG, Long.BYTES);
        Class<?>[] classes = new Class<?>[out.get(JAVA_INT, 0)];
        for (int i = 0; i < classes.length; i++) {
          long reference = Memory.getLong(references + (long) i * Long.BYTES);
          classes[i] = (Class<?>) JdkInternals.UNSAFE.getUncompressedObject(reference);
        }
        check(call(function(TOOL, DEALLOCATE), TOOL, references, 0));
        return classes;
      } finally {
        call(pop, jni, 0, 0);
        call(pop, jni, 0, 0);
      }
    }
  }

  /** Gives classes of the JDK new class files, which differ only in their methods' code. */
  public static void redefine(Map<Class<?>, byte[]> classFiles) {
    require(CAN_REDEFINE_CLASSES);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment definitions = arena.allocate(JAVA_LONG, 3L * classFiles.size());
      int word = 0;
      for (Map.Entry<Class<?>, byte[]> entry : classFiles.entrySet()) {
        definitions.setAtIndex(JAVA_LONG, word++, globalReference(entry.getKey(), arena));
        definitions.setAtIndex(JAVA_LONG, word++, entry.getValue().length);
        definitions.setAtIndex(
            JAVA_LONG, word++, arena.allocateFrom(JAVA_BYTE, entry.getValue()).address());
      }
      check(call(function(TOOL, REDEFINE_CLASSES), TOOL, classFiles.size(), definitions.address()));
    }
  }

  /** The instructions of a static method, whose class may be hidden and must be initialised. */
  public static byte[] bytecodes(Class<?> type, String method, String descriptor) {
    require(CAN_GET_BYTECODES);
    long jni = environment(JNI_VERSION_1_8);
    try (Arena arena = Arena.ofConfined()) {
      long owner = globalReference(type, arena);
      long id = memberId(JNI_GET_STATIC_METHOD_ID, owner, method, descriptor, arena);
      call(function(jni, JNI_DELETE_GLOBAL_REF), jni, owner, 0);
      MemorySegment length = arena.allocate(JAVA_INT);
      MemorySegment start = arena.allocate(JAVA_LONG);
      check(call(function(TOOL, GET_BYTECODES), TOOL, id, length.address(), start.address()));
      long address = start.get(JAVA_LONG, 0);
      byte[] code =
          MemorySegment.ofAddress(address).reinterpret(length.get(JAVA_INT, 0)).toArray(JAVA_BYTE);
      check(call(function(TOOL, DEALLOCATE), TOOL, address, 0));
      return code;
    }
  }

  /**
   * A JNI reference to a class. {@code FindClass} would initialise the class, and finds no hidden
   * class. So the class is handed over in a field of the calling thread.
   */
  private static long globalReference(Class<?> type, Arena arena) {
    long jni = environment(JNI_VERSION_1_8);
    long threadClass =
        keptResult(JNI_FIND_CLASS, arena.allocateFrom("java/lang/Thread").address(), 0);
    long current =
        memberId(
            JNI_GET_STATIC_METHOD_ID, threadClass, "currentThread", "()Ljava/lang/Thread;", arena);
    long field =
        memberId(JNI_GET_FIELD_ID, threadClass, "parkBlocker", "Ljava/lang/Object;", arena);
    long thread = keptResult(JNI_CALL_STATIC_OBJECT_METHOD, threadClass, current);
    Object blocker = LockSupport.getBlocker(Thread.currentThread());
    LockSupport.setCurrentBlocker(type);
    long reference = keptResult(JNI_GET_OBJECT_FIELD, thread, field);
    LockSupport.setCurrentBlocker(blocker);
    call(function(jni, JNI_DELETE_GLOBAL_REF), jni, thread, 0);
    call(function(jni, JNI_DELETE_GLOBAL_REF), jni, threadClass, 0);
    return reference;
  }

  /** Calls a JNI function, and makes a global reference of its result. */
  private static long keptResult(int index, long target, long member) {
    long jni = environment(JNI_VERSION_1_8);
    MemorySegment function = function(jni, index);
    MemorySegment newGlobalRef = function(jni, JNI_NEW_GLOBAL_REF);
    // A local reference lasts only until this thread next calls a native method.
    return call(newGlobalRef, jni, call(function, jni, target, member), 0);
  }

  private static long memberId(int index, long owner, String name, String descriptor, Arena arena) {
    long jni = environment(JNI_VERSION_1_8);
    return call(
        function(jni, index),
        jni,
        owner,
        arena.allocateFrom(name).address(),
        arena.allocateFrom(descriptor).address());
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
    return call(function, first, second, third, 0);
  }

  private static long call(
      MemorySegment function, long first, long second, long third, long fourth) {
    try {
      return (long) CALL.invokeExact(function, first, second, third, fourth, 0L);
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
