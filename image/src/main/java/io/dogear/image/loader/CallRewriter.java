package io.dogear.image.loader;

import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IRETURN;

import io.dogear.files.jdk.UnsafeStandIns;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Points a class's references at what Dogear provides.
 *
 * <p>One instruction takes the place of one, with the same operands, so a frame of the result has
 * the same slots and the same sequence of calls as the original. The exception is the call for
 * {@link EnumHashes}, which is added only in a declared job, whose frames are never saved.
 */
public final class CallRewriter {
  /**
   * Starts the name of a method that a redirected method reference goes through. A saved lambda
   * names its target, so this is a stored format, and keeps Dogear's class names out of it.
   */
  public static final String BRIDGE = "redirected$";

  private CallRewriter() {}

  /**
   * Most classes need no change, and ASM is not even loaded for them.
   *
   * @param patch what a restart changes in the class first, if anything
   */
  static byte[] rewrite(
      byte[] original, @Nullable UnaryOperator<byte[]> patch, ProgramLoader loader) {
    String text = new String(original, StandardCharsets.ISO_8859_1);
    // Sites are named first, so that a site has the same name in the copy of its method.
    byte[] named = text.contains("BootstrapMethods") ? LinkedSites.install(original) : original;
    byte[] classFile = patch == null ? named : patch.apply(named);
    boolean mayChange =
        text.contains("\0\5sleep")
            || text.contains("\0\4wait")
            || text.contains("\0\6notify")
            || text.contains("\0\11notifyAll")
            || text.contains("\0\4join")
            || text.contains("\0\11timed")
            || text.contains("\0\11unreflect")
            || text.contains("/LockSupport")
            || text.contains("/ReferenceQueue")
            || text.contains("\0\10nanoTime")
            || text.contains("\0\15getStackTrace")
            || text.contains(UnsafeStandIns.OWNER)
            || text.contains(UnsafeStandIns.OLDER_OWNER)
            || text.contains("/management/")
            || text.contains("java/lang/ProcessHandle")
            || (EnumHashes.isAnyExpected() && text.contains("java/lang/Enum"))
            || loader.host.changesFieldsOf(classFile);
    byte[] rewritten =
        mayChange
            ? ClassRewriter.apply(classFile, patch == null ? null : original, loader)
            : classFile;
    return text.contains("/LambdaMetafactory") ? LambdaBootstrap.install(rewritten) : rewritten;
  }

  private static final class ClassRewriter extends ClassVisitor {
    private final ClassReader source;
    private final ProgramLoader loader;
    private final Set<RedirectedMethod> bridged = EnumSet.noneOf(RedirectedMethod.class);

    private ClassRewriter(ClassReader source, ClassWriter target, ProgramLoader loader) {
      super(ASM9, target);
      this.source = source;
      this.loader = loader;
    }

    static byte[] apply(byte[] classFile, byte @Nullable [] beforePatch, ProgramLoader loader) {
      ClassReader reader = new ClassReader(classFile);
      ClassWriter writer = new ClassWriter(reader, 0);
      ClassRewriter rewriter = new ClassRewriter(reader, writer, loader);
      if (beforePatch != null) {
        // A patch drops the static initialiser, but a restored lambda may need a bridge of that.
        ClassReader whole = new ClassReader(beforePatch);
        ClassRewriter unpatched = new ClassRewriter(whole, new ClassWriter(0), loader);
        whole.accept(unpatched, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        rewriter.bridged.addAll(unpatched.bridged);
      }
      reader.accept(rewriter, 0);
      return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      return new CodeRewriter(super.visitMethod(access, name, descriptor, signature, exceptions));
    }

    @Override
    public void visitEnd() {
      for (RedirectedMethod redirect : bridged) {
        int access = ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC;
        MethodVisitor code =
            super.visitMethod(access, BRIDGE.concat(redirect.method), redirect.target, null, null);
        int slots = 0;
        for (Type parameter : Type.getArgumentTypes(redirect.target)) {
          code.visitVarInsn(parameter.getOpcode(ILOAD), slots);
          slots += parameter.getSize();
        }
        code.visitMethodInsn(
            INVOKESTATIC,
            redirect.group.standIn(loader.host),
            redirect.method,
            redirect.target,
            false);
        code.visitInsn(Type.getReturnType(redirect.target).getOpcode(IRETURN));
        code.visitMaxs(slots + 2, slots);
      }
      super.visitEnd();
    }

    private final class CodeRewriter extends MethodVisitor {
      CodeRewriter(MethodVisitor target) {
        super(ASM9, target);
      }

      @Override
      public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        super.visitFieldInsn(
            opcode, owner, name, loader.host.fieldDescriptor(owner, name, descriptor));
      }

      @Override
      public void visitMethodInsn(
          int opcode, String owner, String name, String descriptor, boolean isInterface) {
        RedirectedMethod redirect = RedirectedMethod.of(owner, name, descriptor, loader);
        if (redirect == null || (opcode == INVOKESPECIAL && redirect.isOverridable())) {
          super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        } else {
          super.visitMethodInsn(
              INVOKESTATIC, redirect.group.standIn(loader.host), name, redirect.target, false);
        }
        if (owner.equals("java/lang/Enum")
            && name.equals("<init>")
            && EnumHashes.isExpected(source.getClassName())) {
          super.visitVarInsn(ALOAD, 0);
          super.visitMethodInsn(
              INVOKESTATIC,
              Type.getInternalName(EnumHashes.class),
              "made",
              "(Ljava/lang/Enum;)V",
              false);
        }
      }

      /** A serializable reference is left alone: its class knows it by its target's name. */
      @Override
      public void visitInvokeDynamicInsn(
          String name, String descriptor, Handle bootstrap, Object... arguments) {
        String factory = descriptor;
        if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
            && bootstrap.getName().equals("metafactory")
            && arguments[1] instanceof Handle target) {
          Handle bridge = bridge(target);
          arguments[1] = bridge;
          if (target.getTag() != H_INVOKESTATIC && !bridge.equals(target)) {
            factory = withReceiverOf(bridge, descriptor);
          }
        }
        super.visitInvokeDynamicInsn(name, factory, bootstrap, arguments);
      }

      /** A bound receiver may be of a subtype, and the metafactory wants the bridge's type. */
      private static String withReceiverOf(Handle bridge, String factory) {
        return Type.getArgumentCount(factory) == 0
            ? factory
            : Type.getMethodDescriptor(
                Type.getReturnType(factory), Type.getArgumentTypes(bridge.getDesc())[0]);
      }

      private Handle bridge(Handle target) {
        RedirectedMethod redirect =
            RedirectedMethod.of(target.getOwner(), target.getName(), target.getDesc(), loader);
        if (redirect == null || !redirect.group.redirectsReferences) {
          return target;
        }
        bridged.add(redirect);
        return new Handle(
            H_INVOKESTATIC,
            source.getClassName(),
            BRIDGE.concat(redirect.method),
            redirect.target,
            (source.getAccess() & ACC_INTERFACE) != 0);
      }
    }
  }
}
