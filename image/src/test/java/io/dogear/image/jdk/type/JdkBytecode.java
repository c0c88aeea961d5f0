package io.dogear.image.jdk.type;

import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;

/**
 * Searches the JDK's class files for fields that may hold a number which means something in one JVM
 * only. The search knows nothing of {@link JvmBoundClasses}, and errs on the side of suspicion.
 */
final class JdkBytecode {
  private static final Pattern HANDLE_NAME =
      Pattern.compile(
          "(?i:.*(ptr|pointer|addr|address|handle|peer|pdata)|(e?p?fd|[pt]id)\\d?)|p[A-Z].*|.*Fd\\d?"
              + "|native.*");

  /** Native methods that neither take nor give a handle. */
  private static final Pattern PURE_CALL =
      Pattern.compile(
          "java/lang/(Object|Class|String|StringUTF16|Float|Double|StrictMath|Throwable|Thread"
              + "|Runtime|System|reflect/Array|invoke/\\w+Handle)\\..*|jdk/internal/(misc/CDS"
              + "|reflect/Reflection)\\..*|.*Fence\\(.*");

  /** Methods in Java that give a number of this JVM's or this process's. */
  private static final Pattern SOURCE_OF_IDS =
      Pattern.compile(
          ".*/Unsafe\\.(\\w+FieldOffset|\\w*llocateMemory)\\(.*|.*\\.(address|threadId|pid)\\(\\)J"
              + "|.*\\.(fdVal|get)\\(Ljava/io/FileDescriptor;\\)I");

  private static final Pattern COUNTING = Pattern.compile("getAnd(Increment|Add)|\\w+AndGet");

  private final Set<String> natives = new HashSet<>();
  private final Set<String> classes = new HashSet<>();
  private final List<MethodFacts> methods = new ArrayList<>();
  private final Map<String, String> suspects = new TreeMap<>();

  /** Reads every class of the modules that the JDK's own loaders define. */
  JdkBytecode() throws IOException {
    Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
    for (Module module : ModuleLayer.boot().modules()) {
      if (!ClassLoader.getSystemClassLoader().equals(module.getClassLoader())) {
        try (Stream<Path> files = Files.walk(modules.resolve(module.getName()))) {
          for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
            read(Files.readAllBytes(file));
          }
        }
      }
    }
    methods.forEach(MethodFacts::judge);
  }

  /** The binary names of all classes. */
  Set<String> classes() {
    return classes;
  }

  /** Each suspect field, as {@code class#field}, with the reason. */
  Map<String, String> suspects() {
    return suspects;
  }

  private void suspect(String owner, String field, String reason) {
    suspects.putIfAbsent(owner.replace('/', '.') + "#" + field, reason);
  }

  private void read(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    String owner = reader.getClassName();
    classes.add(owner.replace('/', '.'));
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public FieldVisitor visitField(int access, String name, String type, String s, Object v) {
            if ((access & ACC_STATIC) == 0
                && isNumber(type)
                && HANDLE_NAME.matcher(name).matches()) {
              suspect(owner, name, "is named like a handle");
            }
            return null;
          }

          @Override
          public MethodVisitor visitMethod(
              int access, String name, String type, String signature, String[] exceptions) {
            if ((access & ACC_NATIVE) != 0) {
              natives.add(owner + "." + name + type);
            }
            return new MethodFacts(name.equals("<init>"));
          }
        },
        ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
  }

  private static boolean isNumber(String type) {
    return type.equals("J") || type.equals("I") || type.equals("[J");
  }

  private record Access(String owner, String field, String type, boolean writes) {}

  /** The numeric fields that one method uses, and the methods that it calls. */
  private final class MethodFacts extends MethodVisitor {
    private final boolean isConstructor;
    private final List<Access> accesses = new ArrayList<>();
    private final List<String> calls = new ArrayList<>();
    private boolean readsAtomic;
    private boolean counts;

    MethodFacts(boolean isConstructor) {
      super(ASM9);
      this.isConstructor = isConstructor;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
      if ((opcode == GETFIELD || opcode == PUTFIELD) && isNumber(type)) {
        accesses.add(new Access(owner, name, type, opcode == PUTFIELD));
      }
      readsAtomic |= opcode == GETSTATIC && type.contains("/atomic/Atomic");
      counts |= opcode == PUTSTATIC && isNumber(type);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String type, boolean i) {
      counts |= readsAtomic && COUNTING.matcher(name).matches();
      if (type.contains("J") || type.contains("I")) {
        calls.add(owner + "." + name + type);
      }
    }

    @Override
    public void visitEnd() {
      if (!accesses.isEmpty()) {
        methods.add(this);
      }
    }

    void judge() {
      for (String call : calls) {
        boolean isNative = natives.contains(call) && !PURE_CALL.matcher(call).matches();
        if (isNative || SOURCE_OF_IDS.matcher(call).matches()) {
          // Unsafe's addresses and offsets are longs, and its ints are data.
          String type = call.contains("/Unsafe.") || call.endsWith("()J") ? "J" : "";
          accesses.stream()
              .filter(access -> access.type().endsWith(type))
              .forEach(access -> suspect(access.owner(), access.field(), "is used near " + call));
        }
      }
      if (isConstructor && counts) {
        accesses.stream()
            .filter(Access::writes)
            .forEach(access -> suspect(access.owner(), access.field(), "may be a serial number"));
      }
    }
  }
}
