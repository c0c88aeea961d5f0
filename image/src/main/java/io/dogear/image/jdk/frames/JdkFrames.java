package io.dogear.image.jdk.frames;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V17;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.stack.code.CallLocation;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.ClassNode;

/**
 * Decides which of the JDK's frames can be saved. Such a frame must keep all that it is doing in
 * its slots and in objects that are saved field by field.
 */
public final class JdkFrames {
  private static final Set<String> PACKAGES =
      Set.of(
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "java.util.function",
          "java.util.random",
          "java.util.regex",
          "java.util.stream",
          "jdk.internal.util.random");

  /**
   * Classes in those packages, with their nested classes, whose methods change the JDK's statics.
   */
  private static final Set<String> EXCEPTIONS =
      Set.of(
          "java.util.Calendar",
          "java.util.Currency",
          "java.util.Locale",
          "java.util.Properties",
          "java.util.ResourceBundle",
          "java.util.ServiceLoader",
          "java.util.TimeZone");

  /** Classes in other packages, with their nested classes. */
  private static final Set<String> CLASSES =
      Set.of(
          "java.lang.CharSequence",
          "java.lang.Iterable",
          "java.lang.ScopedValue",
          "java.lang.StringLatin1",
          "java.lang.StringUTF16",
          "java.lang.ThreadLocal",
          "java.nio.file.FileChannelLinesSpliterator",
          "java.security.AccessController",
          "jdk.internal.misc.ThreadFlock",
          "jdk.internal.vm.ScopedValueContainer",
          "jdk.internal.vm.StackableScope");

  private static final Set<String> THREAD_METHODS = Set.of("run", "runWith", "interrupted");

  private static final Set<String> TRANSFERS =
      Set.of(
          "java.util.concurrent.LinkedTransferQueue.xfer",
          "java.util.concurrent.LinkedTransferQueue$DualNode.await",
          "java.util.concurrent.SynchronousQueue$Transferer.xferLifo");

  private static final Map<CallLocation, Long> FINGERPRINTS = new ConcurrentHashMap<>();

  private JdkFrames() {}

  /** Whether a frame is of a method of the JDK's that a copy can resume. */
  public static boolean isResumable(StackWalker.StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    if (type.getClassLoader() != null
        || type.isHidden()
        || frame.isNativeMethod()
        || frame.getMethodName().startsWith("<")) {
      return false;
    } else if (type == Thread.class) {
      return THREAD_METHODS.contains(frame.getMethodName());
    }
    String name = type.getName();
    String outer = name.contains("$") ? name.substring(0, name.indexOf('$')) : name;
    return CLASSES.contains(outer)
        || (PACKAGES.contains(type.getPackageName()) && !EXCEPTIONS.contains(outer));
  }

  /** Whether a frame is the last of those with which the JDK starts a virtual thread's task. */
  public static boolean startsVirtualTask(StackWalker.StackFrame frame) {
    return frame.getDeclaringClass() == Thread.class && frame.getMethodName().equals("runWith");
  }

  /** A checksum of a method's instructions in this JDK, or 0 if this JDK has no such method. */
  public static long fingerprint(CallLocation site) {
    return FINGERPRINTS.computeIfAbsent(site.withCall(0), JdkFrames::checksum);
  }

  private static long checksum(CallLocation site) {
    Class<?> type;
    try {
      type = Class.forName(site.className(), false, null);
    } catch (ClassNotFoundException _) {
      return 0;
    }
    ClassNode node =
        new ClassNode(ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            return name.equals(site.method()) && descriptor.equals(site.descriptor())
                ? super.visitMethod(access, name, descriptor, signature, exceptions)
                : null;
          }
        };
    new ClassReader(JdkInternals.classFileOf(type)).accept(node, ClassReader.SKIP_DEBUG);
    if (node.methods.isEmpty()) {
      return 0;
    }
    // A class of its own gives the method a constant pool that no other method affects.
    ClassWriter alone = new ClassWriter(0);
    alone.visit(V17, 0, node.name, null, node.superName, null);
    node.methods.getFirst().accept(alone);
    CRC32C checksum = new CRC32C();
    checksum.update(alone.toByteArray());
    return checksum.getValue() | 1L << Integer.SIZE;
  }

  /**
   * Whether C2 never replaces an object of this static type by its fields while a thread waits. So
   * a null in such a slot of a compiled frame is a true null. Threads and throwables always escape,
   * and the nodes of the JDK's wait queues are published before their thread parks.
   */
  public static boolean alwaysEscapes(String internalName) {
    return internalName.equals("java/lang/Thread")
        || internalName.equals("java/lang/Throwable")
        || internalName.matches("java/util/concurrent/.*\\$(\\w*Node|Signaller|Aux)");
  }

  /**
   * Whether all objects in a method's frame escape. A transfer queue stores its item in a node that
   * other threads see, and the item is null in a thread that waits to take one.
   */
  public static boolean publishesItsObjects(CallLocation site) {
    return TRANSFERS.contains(site.where());
  }
}
