package io.dogear.recovery.input;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.PosixDescriptors;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

/** Reads standard input without consuming it, which Java has no call for. */
final class InputPeek {
  private static final int STANDARD_INPUT = 0;
  private static final int SPLICE_F_NONBLOCK = 2;
  private static final int MSG_PEEK = 2;
  private static final int MSG_DONTWAIT = 0x40;

  private static final class Tee {
    static final MethodHandle CALL = link("tee", JAVA_INT);
  }

  private static final class Recv {
    static final MethodHandle CALL = link("recv", ADDRESS);
  }

  private InputPeek() {}

  /** Copies the first bytes that wait in a pipe or socket. Returns how many, or -1 on failure. */
  static int peek(InputKind kind, byte[] target) throws IOException {
    return kind == InputKind.PIPE ? peekPipe(target) : peekSocket(target);
  }

  private static int peekPipe(byte[] target) throws IOException {
    Pipe copy = Pipe.open();
    try (Pipe.SourceChannel source = copy.source();
        Pipe.SinkChannel sink = copy.sink()) {
      int number = PosixDescriptors.numberOf(PosixDescriptors.of(sink));
      int bytes = call(Tee.CALL, number, target.length, SPLICE_F_NONBLOCK);
      return bytes <= 0 ? bytes : source.read(ByteBuffer.wrap(target));
    }
  }

  private static int peekSocket(byte[] target) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(target.length);
      int bytes = call(Recv.CALL, buffer, target.length, MSG_PEEK | MSG_DONTWAIT);
      MemorySegment.copy(buffer, JAVA_BYTE, 0, target, 0, Math.max(0, bytes));
      return bytes;
    }
  }

  private static int call(MethodHandle function, Object target, long length, int flags) {
    try {
      return (int) (long) function.invoke(STANDARD_INPUT, target, length, flags);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("a C function throws no checked exception", e);
    }
  }

  private static MethodHandle link(String name, MemoryLayout target) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name),
        FunctionDescriptor.of(JAVA_LONG, JAVA_INT, target, JAVA_LONG, JAVA_INT));
  }
}
