package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.F_NEW;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V17;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Makes each {@link PatchSite} call a hook with {@code [receiver, arguments..., result]} and a code
 * for the site and the {@link Moment}. The JDK can't see Dogear's classes, so the hook sits in a
 * static field of a class that is added to {@code java.base}.
 */
final class JdkPatcher extends ClassVisitor {
  /** When a site calls the hook. */
  enum Moment {
    ENTRY,
    RETURN,
    /** The hook gets no array. */
    THROW;

    private static final Moment[] ALL = values();

    @SuppressWarnings("EnumOrdinal") // It never leaves this JVM.
    int code(PatchSite site) {
      return site.ordinal() * ALL.length + ordinal();
    }

    static Moment of(int code) {
      return ALL[code % ALL.length];
    }

    static int siteIndex(int code) {
      return code / ALL.length;
    }
  }

  private static final Type HOLDER = Type.getObjectType("jdk/internal/misc/DogearHook");
  private static final Type HOOK = Type.getType(ObjIntConsumer.class);
  private static final Type OBJECT = Type.getType(Object.class);

  private final String owner;
  private final Set<PatchSite> missing;

  private JdkPatcher(ClassVisitor next, String owner, Set<PatchSite> missing) {
    super(ASM9, next);
    this.owner = owner;
    this.missing = missing;
  }

  /** Patches the running JDK, once. */
  static void apply(ObjIntConsumer<Object[]> hook) throws IOException {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(V17, ACC_PUBLIC, HOLDER.getInternalName(), null, OBJECT.getInternalName(), null);
    holder.visitField(
        ACC_PUBLIC | ACC_STATIC | ACC_VOLATILE, "hook", HOOK.getDescriptor(), null, null);
    byte[] bytes = holder.toByteArray();
    JdkInternals.set(UNSAFE.defineClass(null, bytes, 0, bytes.length, null, null), "hook", hook);

    Set<PatchSite> missing = EnumSet.allOf(PatchSite.class);
    Map<Class<?>, byte[]> patched = new LinkedHashMap<>();
    for (PatchSite site : PatchSite.values()) {
      Class<?> type = JdkInternals.type(site.owner.replace('/', '.'));
      if (!patched.containsKey(type)) {
        try (InputStream in = type.getModule().getResourceAsStream(site.owner + ".class")) {
          ClassReader reader = new ClassReader(in);
          ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
          reader.accept(new JdkPatcher(writer, site.owner, missing), ClassReader.EXPAND_FRAMES);
          patched.put(type, writer.toByteArray());
        }
      }
    }
    if (!missing.isEmpty()) {
      throw new IOException("this JDK lacks the methods for " + missing);
    }
    Jvmti.redefine(patched);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    for (PatchSite site : PatchSite.values()) {
      if (site.owner.equals(owner)
          && site.method.equals(name)
          && descriptor.startsWith(site.descriptorPrefix)) {
        missing.remove(site);
        return new HookCaller(site, next, access, descriptor);
      }
    }
    return next;
  }

  private static final class HookCaller extends GeneratorAdapter {
    private final PatchSite site;
    private final Label body = new Label();

    HookCaller(PatchSite site, MethodVisitor next, int access, String descriptor) {
      super(ASM9, next, access, site.method, descriptor);
      this.site = site;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (site.when == PatchSite.When.INSTEAD || site.modeArgument >= 0) {
        returnResultOfHook();
      } else if (site.when != PatchSite.When.AFTER) {
        push((String) null);
        gather();
        callHook(Moment.ENTRY);
      }
      if (site.when == PatchSite.When.AROUND) {
        mark(body);
      }
    }

    private void returnResultOfHook() {
      Label noResult = new Label();
      push((String) null);
      if (site == PatchSite.GLOBAL_ALLOCATE) {
        // The other arenas allocate often, and must not pay for the hook.
        loadArg(2);
        instanceOf(Type.getObjectType("jdk/internal/foreign/GlobalSession"));
        ifZCmp(EQ, noResult);
      }
      gather();
      dup();
      callHook(Moment.ENTRY);
      if (site.modeArgument >= 0) {
        dup();
        push(site.modeArgument + 1);
        arrayLoad(OBJECT);
        unbox(getArgumentTypes()[site.modeArgument]);
        storeArg(site.modeArgument);
      }
      push(getArgumentTypes().length + 1);
      arrayLoad(OBJECT);
      dup();
      ifNull(noResult);
      unbox(getReturnType());
      returnValue();
      mark(noResult);
      List<Object> locals = new ArrayList<>();
      if ((getAccess() & ACC_STATIC) == 0) {
        locals.add(site.owner);
      }
      for (Type type : getArgumentTypes()) {
        locals.add(
            switch (type.getSort()) {
              case Type.OBJECT -> type.getInternalName();
              case Type.LONG -> Opcodes.LONG;
              default -> Opcodes.INTEGER;
            });
      }
      mv.visitFrame(
          F_NEW, locals.size(), locals.toArray(), 1, new Object[] {OBJECT.getInternalName()});
      pop();
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= IRETURN
          && opcode <= RETURN
          && (site.when == PatchSite.When.AFTER || site.when == PatchSite.When.AROUND)) {
        if (getReturnType().getSize() == 2) {
          dup2();
        } else if (opcode != RETURN) {
          dup();
        }
        valueOf(getReturnType());
        gather();
        if (site == PatchSite.DOWNCALL) {
          // The hook may put another handle in the result's place.
          swap();
          pop();
          dup();
          callHook(Moment.RETURN);
          push(getArgumentTypes().length + 1);
          arrayLoad(OBJECT);
          checkCast(getReturnType());
        } else {
          callHook(Moment.RETURN);
        }
      }
      super.visitInsn(opcode);
    }

    /** The handler comes last in the table, so that the method's own handlers go first. */
    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      if (site.when == PatchSite.When.AROUND) {
        Label handler = mark();
        mv.visitTryCatchBlock(body, handler, handler, null);
        mv.visitFrame(F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
        push((String) null);
        callHook(Moment.THROW);
        throwException();
      }
      super.visitMaxs(maxStack, maxLocals);
    }

    /** Turns the result that is on the stack into the hook's array. */
    private void gather() {
      Type[] parameters = getArgumentTypes();
      push(parameters.length + 2);
      newArray(OBJECT);
      dupX1();
      swap();
      push(parameters.length + 1);
      swap();
      arrayStore(OBJECT);
      if ((getAccess() & ACC_STATIC) == 0) {
        dup();
        push(0);
        loadThis();
        arrayStore(OBJECT);
      }
      for (int i = 0; i < parameters.length; i++) {
        dup();
        push(i + 1);
        loadArg(i);
        valueOf(parameters[i]);
        arrayStore(OBJECT);
      }
    }

    /** Calls the hook with the array that is on the stack. */
    private void callHook(Moment moment) {
      getStatic(HOLDER, "hook", HOOK);
      swap();
      push(moment.code(site));
      visitMethodInsn(
          INVOKEINTERFACE, HOOK.getInternalName(), "accept", "(Ljava/lang/Object;I)V", true);
    }
  }
}
