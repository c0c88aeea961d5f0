package io.dogear.image.jdk.frames;

import static java.lang.invoke.MethodType.methodType;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.V25;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.invoke.LambdaFormCode;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.CallNumbers;
import io.dogear.image.stack.code.DetachedCopy;
import io.dogear.image.stack.code.ReentryCursor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The copy that resumes one of the JDK's methods at one call. A loaded class of the JDK can't gain
 * a method, so the copy is a static method of a hidden nestmate.
 *
 * <p>A nestmate may use its host's private members, but it can't call {@code super} or a protected
 * method of another package. Nor can it name Dogear's classes. Each such call goes through a small
 * forwarding method and a method handle instead.
 */
public final class JdkMethodCopy {
  private static final String FORWARDER = "forward$";
  private static final String OBJECT = "java/lang/Object";
  private static final String CURSOR = Type.getInternalName(ReentryCursor.class);
  private static final MethodType TYPE = methodType(Object.class, Object.class, Object.class);
  private static final Handle CLASS_DATA_AT =
      new Handle(
          H_INVOKESTATIC,
          "java/lang/invoke/MethodHandles",
          "classDataAt",
          "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;I)Ljava/lang/Object;",
          false);
  private static final Map<CallLocation, JdkMethodCopy> BY_SITE = new HashMap<>();
  private static final Map<Class<?>, JdkMethodCopy> BY_CLASS = new ConcurrentHashMap<>();

  private final Class<?> host;
  private final String name;
  private final MethodHandles.Lookup hostLookup;
  private final ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
  private final List<MethodHandle> forwarded = new ArrayList<>();
  private final Map<Integer, Integer> callAtOffset = new HashMap<>();

  /** The names of the protected members that the host inherits from other packages. */
  private final Set<String> inheritedProtected = new HashSet<>();

  private final boolean isSynchronized;
  private final MethodHandle handle;
  private final Class<?> copyClass;

  /** Makes a copy, in which the static fields that have these names are constants. */
  private JdkMethodCopy(
      CallLocation site, byte[] classFile, Map<String, Object> constants, ProgramLoader loader)
      throws ReflectiveOperationException {
    host = JdkInternals.type(site.className());
    name = Type.getInternalName(host) + "$Resumed";
    hostLookup = JdkInternals.trustedLookup().in(host);
    noteInheritedProtected();
    DetachedCopy copy = DetachedCopy.of(classFile, site, loader);
    isSynchronized = copy.isSynchronized();
    out.visit(V25, ACC_FINAL | ACC_SYNTHETIC, name, null, OBJECT, null);
    MethodNode method = copy.method();
    Map<LabelNode, Integer> calls = new HashMap<>();
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (node instanceof MethodInsnNode call) {
        LabelNode label = new LabelNode();
        method.instructions.insertBefore(call, label);
        calls.put(label, copy.numbers().getOrDefault(call, CallNumbers.NONE));
        relink(call);
      } else if (node instanceof FieldInsnNode field && constants.containsKey(field.name)) {
        MethodInsnNode getter = new MethodInsnNode(INVOKESTATIC, "", "", "");
        Class<?> result =
            MethodType.fromMethodDescriptorString("()" + field.desc, null).returnType();
        forward(getter, MethodHandles.constant(result, constants.get(field.name)));
        method.instructions.set(field, getter);
      } else if (node instanceof FieldInsnNode field) {
        requireAccess(field);
      } else if (node instanceof FrameNode frame) {
        frame.local.replaceAll(type -> CURSOR.equals(type) ? OBJECT : type);
      }
    }
    method.desc = TYPE.toMethodDescriptorString();
    method.accept(out);
    calls.forEach((label, number) -> callAtOffset.put(label.getLabel().getOffset(), number));
    MethodHandles.Lookup defined =
        hostLookup.defineHiddenClassWithClassData(
            out.toByteArray(), forwarded, true, MethodHandles.Lookup.ClassOption.NESTMATE);
    handle = defined.findStatic(defined.lookupClass(), method.name, TYPE);
    copyClass = defined.lookupClass();
  }

  /** The copy for a site in one of the JDK's methods. */
  public static synchronized JdkMethodCopy of(CallLocation site, ProgramLoader loader)
      throws ReflectiveOperationException {
    JdkMethodCopy copy = BY_SITE.get(site);
    if (copy == null) {
      copy =
          new JdkMethodCopy(
              site, JdkPatches.restored(JdkInternals.type(site.className())), Map.of(), loader);
      BY_CLASS.put(copy.copyClass, copy);
      BY_SITE.put(site, copy);
    }
    return copy;
  }

  /** A new copy for a site in the code of a method handle. {@link #runningIn} does not find it. */
  public static JdkMethodCopy of(CallLocation site, LambdaFormCode code, ProgramLoader loader)
      throws ReflectiveOperationException {
    return new JdkMethodCopy(site, code.bytes(), code.constants(), loader);
  }

  /** Whether a frame runs this copy. */
  public boolean runsIn(StackWalker.StackFrame frame) {
    return frame.getDeclaringClass() == copyClass && !frame.getMethodName().startsWith(FORWARDER);
  }

  /** The copy that a frame runs, if any. */
  public static @Nullable JdkMethodCopy runningIn(StackWalker.StackFrame frame) {
    JdkMethodCopy copy =
        frame.getDeclaringClass().isHidden() ? BY_CLASS.get(frame.getDeclaringClass()) : null;
    return copy == null || isForwarder(frame) ? null : copy;
  }

  /** Whether a frame only passes a copy's call on. */
  public static boolean isForwarder(StackWalker.StackFrame frame) {
    return BY_CLASS.containsKey(frame.getDeclaringClass())
        && frame.getMethodName().startsWith(FORWARDER);
  }

  /** Runs the copy, given any object and a {@link ReentryCursor}. */
  public MethodHandle handle() {
    return handle;
  }

  /** Whether the original is synchronized. The copy's caller must then hold the lock. */
  public boolean isSynchronized() {
    return isSynchronized;
  }

  /** The class of the original. */
  public Class<?> host() {
    return host;
  }

  /** As {@link CallNumbers#at}, for an offset in the copy. */
  public int callAt(int offset) {
    return callAtOffset.getOrDefault(offset, CallNumbers.NONE);
  }

  private void noteInheritedProtected() {
    for (Class<?> type = host.getSuperclass(); type != null; type = type.getSuperclass()) {
      for (Member[] members :
          new Member[][] {type.getDeclaredMethods(), type.getDeclaredFields()}) {
        for (Member member : members) {
          if (isForeignProtected(member)) {
            inheritedProtected.add(member.getName());
          }
        }
      }
    }
  }

  private void relink(MethodInsnNode call) throws ReflectiveOperationException {
    boolean isStatic = call.getOpcode() == INVOKESTATIC;
    if (call.owner.equals(CURSOR)) {
      MethodHandle target = find(JdkInternals.trustedLookup(), ReentryCursor.class, call);
      forward(
          call,
          isStatic ? target : target.asType(target.type().changeParameterType(0, Object.class)));
    } else if (call.desc.contains(CURSOR)) {
      call.name = "invoke";
      call.desc = TYPE.toMethodDescriptorString();
    } else if (call.getOpcode() == INVOKESPECIAL && !call.name.equals("<init>")) {
      forward(call, hostLookup.findSpecial(typeOf(call.owner), call.name, typeOf(call), host));
    } else if (!call.owner.startsWith("[") && isForeignProtected(call)) {
      forward(call, find(hostLookup, typeOf(call.owner), call));
    }
  }

  private static MethodHandle find(MethodHandles.Lookup lookup, Class<?> owner, MethodInsnNode call)
      throws ReflectiveOperationException {
    return call.getOpcode() == INVOKESTATIC
        ? lookup.findStatic(owner, call.name, typeOf(call))
        : lookup.findVirtual(owner, call.name, typeOf(call));
  }

  private boolean isForeignProtected(MethodInsnNode call) {
    if (!inheritedProtected.contains(call.name)) {
      return false;
    }
    for (Class<?> type = typeOf(call.owner); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals(call.name)
            && Type.getMethodDescriptor(method).equals(call.desc)) {
          return isForeignProtected(method);
        }
      }
    }
    return false;
  }

  private boolean isForeignProtected(Member member) {
    return Modifier.isProtected(member.getModifiers())
        && !member.getDeclaringClass().getPackageName().equals(host.getPackageName());
  }

  private void requireAccess(FieldInsnNode access) throws IllegalAccessException {
    if (!inheritedProtected.contains(access.name)) {
      return;
    }
    for (Class<?> type = typeOf(access.owner); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(access.name) && isForeignProtected(field)) {
          throw new IllegalAccessException("it uses the protected field " + field);
        }
      }
    }
  }

  /** Points a call at a new static method that invokes a handle with the same operands. */
  private void forward(MethodInsnNode call, MethodHandle target) {
    call.setOpcode(INVOKESTATIC);
    call.owner = name;
    call.name = FORWARDER + forwarded.size();
    call.desc = target.type().toMethodDescriptorString();
    call.itf = false;
    int access = ACC_PRIVATE | ACC_STATIC;
    GeneratorAdapter code =
        new GeneratorAdapter(
            out.visitMethod(access, call.name, call.desc, null, null),
            access,
            call.name,
            call.desc);
    code.visitLdcInsn(
        new ConstantDynamic(
            "_", "Ljava/lang/invoke/MethodHandle;", CLASS_DATA_AT, forwarded.size()));
    code.loadArgs();
    code.visitMethodInsn(
        INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", call.desc, false);
    code.returnValue();
    code.endMethod();
    forwarded.add(target);
  }

  private static Class<?> typeOf(String internalName) {
    return JdkInternals.type(internalName.replace('/', '.'));
  }

  private static MethodType typeOf(MethodInsnNode call) {
    return MethodType.fromMethodDescriptorString(call.desc, null);
  }
}
