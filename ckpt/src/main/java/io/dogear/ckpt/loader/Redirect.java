package io.dogear.ckpt.loader;

import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A method of the JDK that a static method of ours stands in for, under the same name. */
enum Redirect {
  NANO_TIME(System.class, "nanoTime", "()J", true, Clock.class),
  SLEEP_MILLIS(Thread.class, "sleep", "(J)V", true, Clock.class),
  SLEEP_NANOS(Thread.class, "sleep", "(JI)V", true, Clock.class),
  SLEEP_DURATION(Thread.class, "sleep", "(Ljava/time/Duration;)V", true, Clock.class),
  SLEEP_UNITS(TimeUnit.class, "sleep", "(J)V", false, Clock.class),
  FIND_SYMBOL(
      SymbolLookup.class,
      "find",
      "(Ljava/lang/String;)Ljava/util/Optional;",
      false,
      Downcalls.class),
  REQUIRE_SYMBOL(
      SymbolLookup.class,
      "findOrThrow",
      "(Ljava/lang/String;)Ljava/lang/foreign/MemorySegment;",
      false,
      Downcalls.class),
  DOWNCALL(
      Linker.class,
      "downcallHandle",
      "(Ljava/lang/foreign/MemorySegment;" + Downcalls.LINKING,
      false,
      Downcalls.class),
  UNBOUND_DOWNCALL(Linker.class, "downcallHandle", "(" + Downcalls.LINKING, false, Downcalls.class),
  THREAD_TRACE(
      Thread.class, "getStackTrace", "()[Ljava/lang/StackTraceElement;", false, Traces.class),
  THROWN_TRACE(
      Throwable.class, "getStackTrace", "()[Ljava/lang/StackTraceElement;", false, Traces.class);

  private static final Redirect[] ALL = values();

  private final String owner;
  private final String descriptor;
  final String method;
  final String standIn;

  /** The descriptor of the static method that takes the same operands. */
  final String target;

  Redirect(Class<?> owner, String method, String descriptor, boolean isStatic, Class<?> standIn) {
    this.owner = Type.getInternalName(owner);
    this.method = method;
    this.descriptor = descriptor;
    this.standIn = Type.getInternalName(standIn);
    String receiver = isStatic ? "" : Type.getDescriptor(owner);
    this.target = "(".concat(receiver).concat(descriptor.substring(1));
  }

  /** What a call resolves to, if it is redirected. A subclass of Thread inherits {@code sleep}. */
  static @Nullable Redirect of(
      String owner, String method, String descriptor, ProgramLoader loader) {
    for (Redirect redirect : ALL) {
      if (redirect.method.equals(method)
          && redirect.descriptor.equals(descriptor)
          && redirect.isReachedFrom(owner, loader)) {
        return redirect;
      }
    }
    return null;
  }

  private boolean isReachedFrom(String named, ProgramLoader loader) {
    String type = named;
    while (type != null && !type.equals(owner) && !isDeclaredIn(type, loader)) {
      type = loader.superclassOf(type);
    }
    return owner.equals(type);
  }

  private boolean isDeclaredIn(String type, ProgramLoader loader) {
    ClassFile file = loader.classFile(type.replace('/', '.'));
    if (file == null) {
      return false;
    }
    ClassNode node = new ClassNode();
    new ClassReader(file.bytes()).accept(node, ClassReader.SKIP_CODE);
    for (MethodNode declared : node.methods) {
      if (declared.name.equals(method) && declared.desc.equals(descriptor)) {
        return true;
      }
    }
    return false;
  }
}
