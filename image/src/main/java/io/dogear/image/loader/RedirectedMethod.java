package io.dogear.image.loader;

import io.dogear.files.jdk.UnsafeStandIns;
import java.lang.invoke.MethodHandles;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A method of the JDK that a static method of ours stands in for, under the same name. */
enum RedirectedMethod {
  NANO_TIME(System.class, "nanoTime", "()J", true, Group.CLOCK),
  SLEEP_MILLIS(Thread.class, "sleep", "(J)V", true, Group.CLOCK),
  SLEEP_NANOS(Thread.class, "sleep", "(JI)V", true, Group.CLOCK),
  SLEEP_DURATION(Thread.class, "sleep", "(Ljava/time/Duration;)V", true, Group.CLOCK),
  SLEEP_UNITS(TimeUnit.class, "sleep", "(J)V", false, Group.CLOCK),
  WAIT(Object.class, "wait", "()V", false, Group.WAIT),
  WAIT_MILLIS(Object.class, "wait", "(J)V", false, Group.WAIT),
  WAIT_NANOS(Object.class, "wait", "(JI)V", false, Group.WAIT),
  WAIT_UNITS(TimeUnit.class, "timedWait", "(Ljava/lang/Object;J)V", false, Group.WAIT),
  NOTIFY(Object.class, "notify", "()V", false, Group.WAIT),
  NOTIFY_ALL(Object.class, "notifyAll", "()V", false, Group.WAIT),
  JOIN(Thread.class, "join", "()V", false, Group.WAIT),
  JOIN_MILLIS(Thread.class, "join", "(J)V", false, Group.WAIT),
  JOIN_NANOS(Thread.class, "join", "(JI)V", false, Group.WAIT),
  JOIN_DURATION(Thread.class, "join", "(Ljava/time/Duration;)Z", false, Group.WAIT),
  JOIN_UNITS(TimeUnit.class, "timedJoin", "(Ljava/lang/Thread;J)V", false, Group.WAIT),
  PARK(LockSupport.class, "park", "()V", true, Group.WAIT),
  PARK_FOR(LockSupport.class, "park", "(Ljava/lang/Object;)V", true, Group.WAIT),
  PARK_NANOS(LockSupport.class, "parkNanos", "(J)V", true, Group.WAIT),
  PARK_NANOS_FOR(LockSupport.class, "parkNanos", "(Ljava/lang/Object;J)V", true, Group.WAIT),
  PARK_UNTIL(LockSupport.class, "parkUntil", "(J)V", true, Group.WAIT),
  PARK_UNTIL_FOR(LockSupport.class, "parkUntil", "(Ljava/lang/Object;J)V", true, Group.WAIT),
  UNPARK(LockSupport.class, "unpark", "(Ljava/lang/Thread;)V", true, Group.WAIT),
  REMOVE(ReferenceQueue.class, "remove", "()Ljava/lang/ref/Reference;", false, Group.WAIT),
  REMOVE_MILLIS(ReferenceQueue.class, "remove", "(J)Ljava/lang/ref/Reference;", false, Group.WAIT),
  UPTIME("java/lang/management/RuntimeMXBean", "getUptime", "()J"),
  START_TIME("java/lang/management/RuntimeMXBean", "getStartTime", "()J"),
  CURRENT_THREAD_CPU("java/lang/management/ThreadMXBean", "getCurrentThreadCpuTime", "()J"),
  THREAD_CPU("java/lang/management/ThreadMXBean", "getThreadCpuTime", "(J)J"),
  THREADS_CPU("com/sun/management/ThreadMXBean", "getThreadCpuTime", "([J)[J"),
  CURRENT_THREAD_USER("java/lang/management/ThreadMXBean", "getCurrentThreadUserTime", "()J"),
  THREAD_USER("java/lang/management/ThreadMXBean", "getThreadUserTime", "(J)J"),
  THREADS_USER("com/sun/management/ThreadMXBean", "getThreadUserTime", "([J)[J"),
  PROCESS_CPU("com/sun/management/OperatingSystemMXBean", "getProcessCpuTime", "()J"),
  COLLECTION_TIME("java/lang/management/GarbageCollectorMXBean", "getCollectionTime", "()J"),
  COLLECTION_COUNT("java/lang/management/GarbageCollectorMXBean", "getCollectionCount", "()J"),
  COMPILATION_TIME("java/lang/management/CompilationMXBean", "getTotalCompilationTime", "()J"),
  ATTRIBUTE(
      "javax/management/MBeanServerConnection",
      "getAttribute",
      "(Ljavax/management/ObjectName;Ljava/lang/String;)Ljava/lang/Object;"),
  PROCESS_INFO("java/lang/ProcessHandle", "info", "()Ljava/lang/ProcessHandle$Info;"),
  ALLOCATE(UnsafeStandIns.OWNER, "allocateMemory", "(J)J", false, Group.MEMORY),
  REALLOCATE(UnsafeStandIns.OWNER, "reallocateMemory", "(JJ)J", false, Group.MEMORY),
  FREE(UnsafeStandIns.OWNER, "freeMemory", "(J)V", false, Group.MEMORY),
  OLDER_ALLOCATE(UnsafeStandIns.OLDER_OWNER, "allocateMemory", "(J)J", false, Group.OLDER_MEMORY),
  OLDER_REALLOCATE(
      UnsafeStandIns.OLDER_OWNER, "reallocateMemory", "(JJ)J", false, Group.OLDER_MEMORY),
  OLDER_FREE(UnsafeStandIns.OLDER_OWNER, "freeMemory", "(J)V", false, Group.OLDER_MEMORY),
  UNREFLECT(
      MethodHandles.Lookup.class,
      "unreflect",
      "(Ljava/lang/reflect/Method;)Ljava/lang/invoke/MethodHandle;",
      false,
      Group.HANDLE),
  THREAD_TRACE(
      Thread.class, "getStackTrace", "()[Ljava/lang/StackTraceElement;", false, Group.STACK_TRACE),
  THROWN_TRACE(
      Throwable.class,
      "getStackTrace",
      "()[Ljava/lang/StackTraceElement;",
      false,
      Group.STACK_TRACE);

  /** The stand-ins of one group are in one class, and are called in the same way. */
  enum Group {
    CLOCK(true, null),
    WAIT(true, null),
    USAGE(true, null),
    MEMORY(true, null),
    /** The older {@code Unsafe} is patched as well, and its stand-ins can't name the class. */
    OLDER_MEMORY(false, "java/lang/Object"),
    HANDLE(true, null),
    /** A reference may be bound to a subclass, which the metafactory would reject. */
    STACK_TRACE(false, null);

    /** Whether a method reference is redirected too. */
    final boolean redirectsReferences;

    /** The type as which a stand-in takes the receiver, if that is not the method's class. */
    private final @Nullable String receiver;

    Group(boolean redirectsReferences, @Nullable String receiver) {
      this.redirectsReferences = redirectsReferences;
      this.receiver = receiver;
    }

    /** The internal name of the class that has the stand-ins. */
    String standIn(ProgramHost host) {
      return switch (this) {
        case CLOCK -> Type.getInternalName(host.clockStandIns());
        // That package depends on this one.
        case WAIT -> "io/dogear/image/threads/ThreadStandIns";
        case USAGE -> Type.getInternalName(host.usageStandIns());
        case MEMORY, OLDER_MEMORY -> Type.getInternalName(UnsafeStandIns.class);
        case HANDLE -> Type.getInternalName(HandleStandIns.class);
        case STACK_TRACE -> Type.getInternalName(StackTraceStandIns.class);
      };
    }
  }

  private static final RedirectedMethod[] ALL = values();
  private static final Set<String> NAMES = new HashSet<>();

  static {
    for (RedirectedMethod redirect : ALL) {
      NAMES.add(redirect.method);
    }
  }

  private final String owner;
  private final String descriptor;
  final String method;
  final Group group;

  /** The descriptor of the static method that takes the same operands. */
  final String target;

  RedirectedMethod(
      Class<?> owner, String method, String descriptor, boolean isStatic, Group group) {
    this(Type.getInternalName(owner), method, descriptor, isStatic, group);
  }

  /** A method of an interface that reports usage. Its name saves loading the interface. */
  RedirectedMethod(String owner, String method, String descriptor) {
    this(owner, method, descriptor, false, Group.USAGE);
  }

  RedirectedMethod(String owner, String method, String descriptor, boolean isStatic, Group group) {
    this.owner = owner;
    this.method = method;
    this.descriptor = descriptor;
    this.group = group;
    String receiver =
        isStatic
            ? ""
            : Type.getObjectType(Objects.requireNonNullElse(group.receiver, owner)).getDescriptor();
    this.target = "(".concat(receiver).concat(descriptor.substring(1));
  }

  /** Whether any redirected method has this name. */
  static boolean isNameOfOne(String method) {
    return NAMES.contains(method);
  }

  /** What a call resolves to, if it is redirected. A subclass of Thread inherits {@code sleep}. */
  static @Nullable RedirectedMethod of(
      String owner, String method, String descriptor, ProgramLoader loader) {
    if (!isNameOfOne(method)) {
      return null;
    }
    for (RedirectedMethod redirect : ALL) {
      if (redirect.method.equals(method)
          && redirect.descriptor.equals(descriptor)
          && redirect.isReachedFrom(owner, loader)) {
        return redirect;
      }
    }
    return null;
  }

  /** Whether a subclass may override the method, so that its call of {@code super} must stay. */
  boolean isOverridable() {
    return group != Group.WAIT || this == REMOVE || this == REMOVE_MILLIS;
  }

  private boolean isReachedFrom(String named, ProgramLoader loader) {
    // The methods of Object that are redirected are final.
    if (owner.equals("java/lang/Object") || owner.equals(superinterfaceOf(named))) {
      return true;
    }
    String type = named;
    while (type != null && !type.equals(owner) && !isDeclaredIn(type, loader)) {
      type = loader.superclassOf(type);
    }
    return owner.equals(type);
  }

  /** For the JDK's interfaces that inherit a redirected method. */
  private static @Nullable String superinterfaceOf(String type) {
    return switch (type) {
      case "com/sun/management/ThreadMXBean" -> "java/lang/management/ThreadMXBean";
      case "com/sun/management/GarbageCollectorMXBean" ->
          "java/lang/management/GarbageCollectorMXBean";
      case "com/sun/management/UnixOperatingSystemMXBean" ->
          "com/sun/management/OperatingSystemMXBean";
      case "javax/management/MBeanServer" -> "javax/management/MBeanServerConnection";
      default -> null;
    };
  }

  private boolean isDeclaredIn(String type, ProgramLoader loader) {
    ClassFile file = loader.anyClassFile(type.replace('/', '.'));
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
