package io.dogear.itests.natives;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import mpi.MPI;

/** Keeps raw memory, C functions and what they were linked from across its checkpoints. */
@SuppressWarnings("restricted")
public final class NativeUser {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE);
  private static final Arena ARENA = Arena.ofShared();
  private static final SymbolLookup LOOKUP =
      SymbolLookup.libraryLookup("libm.so.6", ARENA)
          .or(SymbolLookup.loaderLookup())
          .or(LINKER.defaultLookup());

  /** The C library chooses an implementation of this function as it loads. */
  private static final MethodHandle SIN = LINKER.downcallHandle(LOOKUP.findOrThrow("sin"), UNARY);

  private static final MethodHandle ANY = LINKER.downcallHandle(UNARY);
  private static final MethodHandle STRLEN =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("strlen"),
          FunctionDescriptor.of(JAVA_LONG, ValueLayout.ADDRESS),
          Linker.Option.critical(true));

  private NativeUser() {}

  public static void main(String[] args) throws Throwable {
    MPI.Init(args);
    MemorySegment erf = LOOKUP.findOrThrow("erf");
    MemorySegment text = Arena.global().allocate(64, 4096);
    // A linked list, whose nodes hold each other's addresses.
    long head = 0;
    long growing = 0;
    for (int step = 0; step < 6; step++) {
      long gap = (long) unsafe("allocateMemory", 100L * step + 1);
      long node = (long) unsafe("allocateMemory", 16L);
      unsafe("freeMemory", gap);
      view(node, 16).setAtIndex(JAVA_LONG, 0, head);
      view(node, 16).setAtIndex(JAVA_DOUBLE, 1, (double) SIN.invokeExact((double) step));
      head = node;
      growing = (long) unsafe("reallocateMemory", growing, 500_000L * (step + 1));
      ByteBuffer bytes = view(growing, 6).asByteBuffer().put(step, (byte) step);
      text.set(ValueLayout.JAVA_BYTE, step, (byte) 'x');
      MPI.COMM_WORLD.barrier();
      double sum = (double) ANY.invokeExact(erf, 0.1 * step);
      for (long at = head; at != 0; at = view(at, 16).getAtIndex(JAVA_LONG, 0)) {
        sum += view(at, 16).getAtIndex(JAVA_DOUBLE, 1);
      }
      MethodHandle cos = LINKER.downcallHandle(LOOKUP.findOrThrow("cos"), UNARY);
      System.out.println(
          List.of(
              (double) cos.invokeExact(sum),
              (long) STRLEN.invokeExact(text),
              text.address() % 4096,
              bytes.get(step / 2)));
    }
    ARENA.close();
    System.out.println(erf.scope().isAlive());
    MPI.Finalize();
  }

  private static MemorySegment view(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }

  private static Object unsafe(String name, Object... arguments) throws Exception {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field field = type.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Class<?>[] longs = Collections.nCopies(arguments.length, long.class).toArray(new Class<?>[0]);
    return type.getMethod(name, longs).invoke(field.get(null), arguments);
  }
}
