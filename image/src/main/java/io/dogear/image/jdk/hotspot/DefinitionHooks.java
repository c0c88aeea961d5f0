package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.V17;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import java.lang.invoke.MethodHandles.Lookup;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.ClassNode;

/**
 * Patches the JDK's methods that define a class or ask a loader for one, so that each first calls a
 * {@link Handler}. A JVM whose program can't define classes is never patched.
 */
public final class DefinitionHooks {
  /** What sees a program define and look up classes. */
  public interface Handler {
    /**
     * Defines a class by handing a class file to a definer, or returns null to let the JDK go on.
     *
     * @param host the class of the lookup that defines a hidden class, or else null
     * @param flags for {@link JvmLoaders#define}
     */
    @Nullable Class<?> define(
        ClassLoader loader,
        byte[] classFile,
        @Nullable Class<?> host,
        int flags,
        Function<byte[], Class<?>> definer);

    /** Answers in a loader's place, or returns null to let the loader's own code run. */
    @Nullable Class<?> load(ClassLoader loader, String name) throws ClassNotFoundException;
  }

  /** The method that the JVM calls when it needs a class from a loader. */
  public static final String LOAD = "loadClass(Ljava/lang/String;)Ljava/lang/Class;";

  /** The class inside the JDK that has the hook, which any patched class can see. */
  public static final String HOLDER_NAME = "java.lang.DogearLoading";

  private static final String HOLDER = HOLDER_NAME.replace('.', '/');
  private static final String LOOKUP = "Ljava/lang/invoke/MethodHandles$Lookup;";
  private static final String OPTIONS =
      "Z[Ljava/lang/invoke/MethodHandles$Lookup$ClassOption;)" + LOOKUP;
  private static final String DOMAIN = "Ljava/security/ProtectionDomain;)Ljava/lang/Class;";
  private static final String ARRAY = "defineClass(Ljava/lang/String;[BII" + DOMAIN;
  private static final String BUFFER =
      "defineClass(Ljava/lang/String;Ljava/nio/ByteBuffer;" + DOMAIN;
  private static final String BESIDE = "defineClass([B)Ljava/lang/Class;";
  private static final String HIDDEN = "defineHiddenClass([B" + OPTIONS;
  private static final String WITH_DATA =
      "defineHiddenClassWithClassData([BLjava/lang/Object;" + OPTIONS;
  private static final ClassLoader DOGEAR = DefinitionHooks.class.getClassLoader();

  /** The class files that a definer has been given, which pass through the patched methods. */
  private static final Set<byte[]> HANDLED =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  private static volatile @Nullable Handler handler;

  private DefinitionHooks() {}

  /** Has this handler called from now on, in place of any earlier handler. */
  public static synchronized void install(Handler newHandler) {
    boolean first = handler == null;
    handler = newHandler;
    if (!first) {
      return;
    }
    ClassWriter holder = new ClassWriter(0);
    holder.visit(V17, ACC_PUBLIC, HOLDER, null, "java/lang/Object", null);
    holder.visitField(
        ACC_PUBLIC | ACC_STATIC | ACC_VOLATILE,
        "hook",
        Type.getDescriptor(BiFunction.class),
        null,
        null);
    byte[] bytes = holder.toByteArray();
    Hook hook = new Hook();
    // Dogear's own loader calls the hook too, so that path must have no class left to load.
    Object _ = hook.apply(LOAD, new Object[] {DOGEAR});
    JdkInternals.set(UNSAFE.defineClass(null, bytes, 0, bytes.length, null, null), "hook", hook);
    Jvmti.redefine(
        Map.of(
            ClassLoader.class,
                patch(JdkInternals.classFileOf(ClassLoader.class), Set.of(LOAD, ARRAY, BUFFER)),
            Lookup.class,
                patch(JdkInternals.classFileOf(Lookup.class), Set.of(BESIDE, HIDDEN, WITH_DATA))));
  }

  /** Whether a class file overrides {@link #LOAD}, and so needs {@link #patchOverride}. */
  public static boolean overridesLoad(byte[] classFile) {
    ClassNode node = new ClassNode();
    new ClassReader(classFile).accept(node, ClassReader.SKIP_CODE);
    return !"java/lang/Object".equals(node.superName)
        && node.methods.stream()
            .anyMatch(
                method ->
                    LOAD.equals(method.name + method.desc) && (method.access & ACC_STATIC) == 0);
  }

  /** Has a program's own {@link #LOAD} call the handler too. A handler must be installed. */
  public static byte[] patchOverride(byte[] classFile) {
    return patch(classFile, Set.of(LOAD));
  }

  private static byte[] patch(byte[] classFile, Set<String> methods) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    boolean hasFrames = reader.readUnsignedShort(6) >= Opcodes.V1_6;
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            return methods.contains(name + descriptor)
                ? new HookCaller(
                    new GeneratorAdapter(next, access, name, descriptor),
                    next,
                    name + descriptor,
                    hasFrames)
                : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  /** Starts a method with a call of the hook, whose result is the method's unless it is null. */
  private static final class HookCaller extends MethodVisitor {
    private static final int OPERANDS = 6;
    private final GeneratorAdapter code;
    private final String method;
    private final boolean hasFrames;

    HookCaller(GeneratorAdapter code, MethodVisitor next, String method, boolean hasFrames) {
      super(ASM9, next);
      this.code = code;
      this.method = method;
      this.hasFrames = hasFrames;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      Type object = Type.getType(Object.class);
      Type[] parameters = code.getArgumentTypes();
      code.getStatic(Type.getObjectType(HOLDER), "hook", Type.getType(BiFunction.class));
      code.push(method);
      code.push(parameters.length + 1);
      code.newArray(object);
      for (int i = 0; i <= parameters.length; i++) {
        code.dup();
        code.push(i);
        if (i == 0) {
          code.loadThis();
        } else {
          code.loadArg(i - 1);
          code.valueOf(parameters[i - 1]);
        }
        code.arrayStore(object);
      }
      String apply = Type.getMethodDescriptor(object, object, object);
      super.visitMethodInsn(
          INVOKEINTERFACE, Type.getInternalName(BiFunction.class), "apply", apply, true);
      Label original = new Label();
      code.dup();
      code.ifNull(original);
      code.checkCast(code.getReturnType());
      code.returnValue();
      super.visitLabel(original);
      if (hasFrames) {
        super.visitFrame(F_SAME1, 0, null, 1, new Object[] {object.getInternalName()});
      }
      code.pop();
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(Math.max(maxStack, OPERANDS), maxLocals);
    }
  }

  /** Takes a method and its operands. A definer calls that method again with another class file. */
  private static final class Hook implements BiFunction<String, Object[], @Nullable Object> {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object apply(String method, Object[] operands) {
      return operands[0] == DOGEAR ? null : dispatch(method, operands);
    }
  }

  private static @Nullable Object dispatch(String method, Object[] operands) {
    Handler current = requireNonNull(handler);
    if (operands[0] instanceof Lookup lookup) {
      return defineBeside(lookup, method, operands, current);
    }
    if (!(operands[0] instanceof ClassLoader loader)) {
      return null;
    }
    if (method.equals(LOAD)) {
      try {
        return operands[1] instanceof String name ? current.load(loader, name) : null;
      } catch (ClassNotFoundException e) {
        throw JdkInternals.rethrow(e);
      }
    }
    byte[] classFile;
    if (operands[2] instanceof ByteBuffer buffer && buffer.isDirect()) {
      classFile = new byte[buffer.remaining()];
      buffer.get(buffer.position(), classFile);
    } else if (operands[2] instanceof byte[] array
        && operands[3] instanceof Integer start
        && operands[4] instanceof Integer length
        && start >= 0
        && length >= 0
        && length <= array.length - start
        && JvmLoaders.isSavable(loader)
        && !HANDLED.contains(array)) {
      classFile = Arrays.copyOfRange(array, start, start + length);
    } else {
      return null;
    }
    Object domain = operands[operands.length - 1];
    return current.define(
        loader,
        classFile,
        null,
        0,
        bytes ->
            (Class<?>)
                again(
                    bytes,
                    () ->
                        JdkMethods.call(
                            ClassLoader.class,
                            "defineClass",
                            loader,
                            operands[1],
                            bytes,
                            0,
                            bytes.length,
                            domain)));
  }

  private static @Nullable Object defineBeside(
      Lookup lookup, String method, Object[] operands, Handler current) {
    ClassLoader loader = lookup.lookupClass().getClassLoader();
    if (loader == null
        || !JvmLoaders.isSavable(loader)
        || !(operands[1] instanceof byte[] given)
        || HANDLED.contains(given)) {
      return null;
    }
    if (method.equals(BESIDE)) {
      return current.define(
          loader,
          given.clone(),
          null,
          0,
          bytes ->
              (Class<?>)
                  again(bytes, () -> JdkMethods.call(Lookup.class, "defineClass", lookup, bytes)));
    }
    if (!(operands[operands.length - 1] instanceof Lookup.ClassOption[] options)) {
      return null;
    }
    // The class is initialised only once the handler knows of it.
    int initialise = operands.length - 2;
    Object[] changed = operands.clone();
    changed[initialise] = false;
    Object[] defined = new Object[1];
    Class<?> type =
        current.define(
            loader,
            given.clone(),
            lookup.lookupClass(),
            JvmLoaders.hiddenFlags(Arrays.asList(options)),
            bytes -> {
              changed[1] = bytes;
              String name = method.substring(0, method.indexOf('('));
              defined[0] = again(bytes, () -> JdkMethods.call(Lookup.class, name, changed));
              return ((Lookup) defined[0]).lookupClass();
            });
    if (type != null && (Boolean) operands[initialise]) {
      UNSAFE.ensureClassInitialized(type);
    }
    return defined[0];
  }

  private static Object again(byte[] classFile, Supplier<@Nullable Object> call) {
    letPass(classFile);
    try {
      return requireNonNull(call.get());
    } finally {
      passed(classFile);
    }
  }

  /** Hides the definition of this class file from the handler, until {@link #passed}. */
  public static void letPass(byte[] classFile) {
    HANDLED.add(classFile);
  }

  public static void passed(byte[] classFile) {
    HANDLED.remove(classFile);
  }
}
