package io.dogear.benchmarks.ordinary;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.List;

/** Chores that allocate memory outside the heap. */
final class MemoryChores {
  private static final int BLOCKS = 1024;
  private static final String UNSAFE = "sun.misc.Unsafe";

  private MemoryChores() {}

  static List<Chore> all() {
    return List.of(
        Chore.of("direct-buffer", i -> ByteBuffer.allocateDirect(4096).putInt(i).position()),
        Chore.of("arena", _ -> arena()),
        Chore.of("global-arena", _ -> Arena.global().allocate(64).address()).limitedTo(100_000),
        Chore.prepared("unsafe-memory", MemoryChores::unsafeMemory));
  }

  private static long arena() {
    try (Arena arena = Arena.ofConfined()) {
      return arena.allocate(256).address();
    }
  }

  private static Chore.Step unsafeMemory() throws ReflectiveOperationException {
    Field instance = Class.forName(UNSAFE).getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    Replacer replacer = replacer();
    long[] blocks = new long[BLOCKS];
    return i -> {
      int slot = i * 31 & (BLOCKS - 1);
      blocks[slot] = replacer.replace(unsafe, blocks[slot], 16L + i % 1000);
      return blocks[slot];
    };
  }

  /** Frees one block with {@code Unsafe}, and allocates another. */
  interface Replacer {
    long replace(Object unsafe, long address, long bytes);
  }

  /**
   * Libraries call {@code Unsafe} directly. That is a warning in source code, so this is bytecode.
   */
  private static Replacer replacer() throws ReflectiveOperationException {
    ClassDesc unsafe = ClassDesc.of(UNSAFE);
    byte[] classFile =
        ClassFile.of()
            .build(
                ClassDesc.of(MemoryChores.class.getName() + "Replacer"),
                type ->
                    type.withInterfaceSymbols(ClassDesc.of(Replacer.class.getName()))
                        .withMethodBody(
                            INIT_NAME,
                            MTD_void,
                            ClassFile.ACC_PUBLIC,
                            code ->
                                code.aload(0)
                                    .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                    .return_())
                        .withMethodBody(
                            "replace",
                            MethodTypeDesc.of(CD_long, CD_Object, CD_long, CD_long),
                            ClassFile.ACC_PUBLIC,
                            code ->
                                code.aload(1)
                                    .checkcast(unsafe)
                                    .dup()
                                    .lload(2)
                                    .invokevirtual(
                                        unsafe, "freeMemory", MethodTypeDesc.of(CD_void, CD_long))
                                    .lload(4)
                                    .invokevirtual(
                                        unsafe,
                                        "allocateMemory",
                                        MethodTypeDesc.of(CD_long, CD_long))
                                    .lreturn()));
    return MethodHandles.lookup()
        .defineClass(classFile)
        .asSubclass(Replacer.class)
        .getConstructor()
        .newInstance();
  }
}
