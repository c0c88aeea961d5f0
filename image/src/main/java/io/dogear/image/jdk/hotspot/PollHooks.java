package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.F_SAME;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.IF_ACMPEQ;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.LADD;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * The class inside {@code java.base} that polls call. A <i>poll</i> is a call that does nothing
 * until it is armed, and then runs a handler on the calling thread.
 *
 * <p>The program's polls test the target of a {@link MutableCallSite}. HotSpot's compilers take
 * that target for a constant, so a poll compiles to no instruction at all. Changing the target
 * deoptimises the code that relied on it. Redefining a method would do the same, but HotSpot counts
 * each redefinition against the methods that it deoptimises, and gives up on a method after 400.
 *
 * <p>The polls that are patched into the JDK's waits test a volatile field instead. So stopping
 * threads that only wait deoptimises nothing.
 */
public final class PollHooks {
  /** The internal name of the class. Only its package can read a call site's target directly. */
  public static final String OWNER = "java/lang/invoke/DogearPolls";

  /** The static method that the program's polls call. */
  public static final String POLL = "poll";

  /** The static method that the JDK's polls call. */
  public static final String JDK_POLL = "jdkPoll";

  /** The static method that the program calls before it starts a child process. */
  public static final String CHILD_POLL = "childPoll";

  private static final String SITE = "java/lang/invoke/MutableCallSite";
  private static final String HANDLE = "Ljava/lang/invoke/MethodHandle;";
  private static final Class<?> HOOKS = define();
  private static final MethodHandle DISARMED = anyHandle(POLL);
  private static final MutableCallSite SWITCH = new MutableCallSite(DISARMED);

  static {
    // Every rank comes here as it starts, and a handle for a field would generate classes.
    UNSAFE.ensureClassInitialized(HOOKS);
    UNSAFE.putReferenceVolatile(HOOKS, UNSAFE.objectFieldOffset(HOOKS, "site"), SWITCH);
    UNSAFE.putReferenceVolatile(HOOKS, UNSAFE.objectFieldOffset(HOOKS, "disarmed"), DISARMED);
  }

  private PollHooks() {}

  /** The class, which this call defines if need be. */
  public static Class<?> type() {
    return HOOKS;
  }

  /** Has the JDK's polls run this handler, and the program's polls too once they are armed. */
  public static void armJdkPolls(Runnable handler) {
    JdkInternals.set(HOOKS, "handler", handler);
    setJdkArmed(true);
  }

  /** Arms the program's polls, which deoptimises all of the program's compiled code. */
  public static void armProgramPolls() {
    if (SWITCH.getTarget().equals(DISARMED)) {
      SWITCH.setTarget(anyHandle(JDK_POLL));
    }
  }

  /** Has the polls before the starts of child processes run this handler, from now on. */
  public static void armChildPolls(Runnable handler) {
    JdkInternals.set(HOOKS, "childHandler", handler);
  }

  /** Makes the program's and the JDK's polls do nothing again. */
  public static void disarm() {
    setJdkArmed(false);
    if (!SWITCH.getTarget().equals(DISARMED)) {
      SWITCH.setTarget(DISARMED);
    }
  }

  private static void setJdkArmed(boolean armed) {
    UNSAFE.putBooleanVolatile(HOOKS, UNSAFE.objectFieldOffset(HOOKS, "jdkArmed"), armed);
  }

  /** The time on the clock that the JDK's patched waits read. */
  public static long jdkNanoTime() {
    return System.nanoTime() + JdkInternals.get(HOOKS, "shiftNanos", Long.class);
  }

  /** Sets the clock that the JDK's patched waits read. */
  public static void setJdkNanoTime(long nanos) {
    JdkInternals.set(HOOKS, "shiftNanos", nanos - System.nanoTime());
  }

  /** The handles are only compared, and never invoked. */
  private static MethodHandle anyHandle(String method) {
    try {
      return JdkInternals.trustedLookup()
          .findStatic(HOOKS, method, MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the class of the polls lacks " + method, e);
    }
  }

  private static Class<?> define() {
    ClassWriter out = new ClassWriter(0);
    out.visit(V17, ACC_PUBLIC | ACC_FINAL, OWNER, null, "java/lang/Object", null);
    out.visitField(ACC_STATIC, "site", "L" + SITE + ";", null, null)
        .visitAnnotation(annotation("Stable"), true);
    out.visitField(ACC_STATIC, "disarmed", HANDLE, null, null)
        .visitAnnotation(annotation("Stable"), true);
    out.visitField(ACC_STATIC | ACC_VOLATILE, "handler", "Ljava/lang/Runnable;", null, null);
    out.visitField(ACC_STATIC | ACC_VOLATILE, "childHandler", "Ljava/lang/Runnable;", null, null);
    out.visitField(ACC_STATIC | ACC_VOLATILE, "jdkArmed", "Z", null, null);
    out.visitField(ACC_STATIC | ACC_VOLATILE, "shiftNanos", "J", null, null);

    MethodVisitor code = method(out, POLL, "()V", "ForceInline");
    code.visitFieldInsn(GETSTATIC, OWNER, "site", "L" + SITE + ";");
    code.visitFieldInsn(GETFIELD, SITE, "target", HANDLE);
    code.visitFieldInsn(GETSTATIC, OWNER, "disarmed", HANDLE);
    runHandlerUnless(code, IF_ACMPEQ);

    code = method(out, JDK_POLL, "()V", "ForceInline");
    code.visitFieldInsn(GETSTATIC, OWNER, "jdkArmed", "Z");
    runHandlerUnless(code, IFEQ);

    code = method(out, CHILD_POLL, "()V", "DontInline");
    Label unarmed = new Label();
    code.visitFieldInsn(GETSTATIC, OWNER, "childHandler", "Ljava/lang/Runnable;");
    code.visitJumpInsn(IFNULL, unarmed);
    code.visitFieldInsn(GETSTATIC, OWNER, "childHandler", "Ljava/lang/Runnable;");
    code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
    code.visitLabel(unarmed);
    code.visitFrame(F_SAME, 0, null, 0, null);
    code.visitInsn(RETURN);
    code.visitMaxs(1, 0);

    code = method(out, "runHandler", "()V", "DontInline");
    code.visitFieldInsn(GETSTATIC, OWNER, "handler", "Ljava/lang/Runnable;");
    code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
    code.visitInsn(RETURN);
    code.visitMaxs(1, 0);

    code = method(out, "nanoTime", "()J", "ForceInline");
    code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "nanoTime", "()J", false);
    code.visitFieldInsn(GETSTATIC, OWNER, "shiftNanos", "J");
    code.visitInsn(LADD);
    code.visitInsn(LRETURN);
    code.visitMaxs(4, 0);

    byte[] bytes = out.toByteArray();
    Class<?> type = UNSAFE.defineClass(null, bytes, 0, bytes.length, null, null);
    UNSAFE.ensureClassInitialized(type);
    return type;
  }

  private static MethodVisitor method(
      ClassWriter out, String name, String descriptor, String inlining) {
    MethodVisitor code = out.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
    code.visitAnnotation(annotation(inlining), true);
    code.visitAnnotation(annotation("Hidden"), true);
    code.visitCode();
    return code;
  }

  private static void runHandlerUnless(MethodVisitor code, int jump) {
    Label end = new Label();
    code.visitJumpInsn(jump, end);
    code.visitMethodInsn(INVOKESTATIC, OWNER, "runHandler", "()V", false);
    code.visitLabel(end);
    code.visitFrame(F_SAME, 0, null, 0, null);
    code.visitInsn(RETURN);
    code.visitMaxs(2, 0);
  }

  private static String annotation(String name) {
    return "Ljdk/internal/vm/annotation/" + name + ";";
  }
}
