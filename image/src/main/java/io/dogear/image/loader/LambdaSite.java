package io.dogear.image.loader;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.ASM9;

import java.lang.StackWalker.StackFrame;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;

/**
 * The instruction that evaluates a lambda that captures nothing. Such an instruction gives the same
 * object every time, and programs rely on that, for example to remove a listener. So the object is
 * saved with the name of its site, and in a resumed JVM that site gives the restored object.
 */
public final class LambdaSite {
  private static final ClassValue<LambdaSite> BY_LAMBDA_CLASS =
      new ClassValue<>() {
        @Override
        protected LambdaSite computeValue(Class<?> type) {
          return new LambdaSite();
        }
      };

  /** For each of the program's classes in a resumed JVM, its lambdas by their sites' names. */
  private static final ClassValue<Map<String, Object>> LAMBDAS_BY_HOST =
      new ClassValue<>() {
        @Override
        protected Map<String, Object> computeValue(Class<?> host) {
          return new ConcurrentHashMap<>();
        }
      };

  private static volatile boolean resumed;

  private volatile @Nullable Class<?> host;
  private volatile @Nullable StackFrame frame;
  private volatile @Nullable String name;

  private LambdaSite() {}

  /** The site that gives the one object of this lambda class, or null if there is no such site. */
  public static @Nullable LambdaSite of(Class<?> lambdaClass) {
    LambdaSite site = BY_LAMBDA_CLASS.get(lambdaClass);
    return site.host == null ? null : site;
  }

  /**
   * Has sites of one name give one object from now on. A resumed frame runs a copy of its method,
   * so each site of that method exists twice.
   */
  public static void resume() {
    resumed = true;
  }

  /** Has the site with this name give a restored object. */
  public static void restore(Class<?> host, String savedName, Object lambda) {
    String name = BuildMapping.of(host.getClassLoader()).siteName(host, savedName);
    LambdaSite site = BY_LAMBDA_CLASS.get(lambda.getClass());
    site.name = name;
    site.host = host;
    LAMBDAS_BY_HOST.get(host).put(name, lambda);
  }

  /** The object that the site in this frame is to give, for which the JVM has made {@code made}. */
  static Object link(StackFrame frame, Object made) {
    LambdaSite site = BY_LAMBDA_CLASS.get(made.getClass());
    site.frame = frame;
    site.host = frame.getDeclaringClass();
    Object known = resumed ? LAMBDAS_BY_HOST.get(site.host()).putIfAbsent(site.name(), made) : null;
    return known == null ? made : known;
  }

  /** The class whose code has this site. */
  public Class<?> host() {
    return requireNonNull(host);
  }

  /**
   * The site's name within its class. It has no descriptor in it, which differs in the copy of a
   * method, so the line and the lambda's target tell overloaded methods apart.
   */
  public String name() {
    String known = name;
    if (known == null) {
      known = new Finder(classFileOf(host()), requireNonNull(frame)).find();
      name = known;
    }
    return known;
  }

  private static byte[] classFileOf(Class<?> host) {
    LoadedClass known = GeneratedClasses.find(host);
    // The thread that has defined the class may have yet to record it.
    while (known == null) {
      Thread.onSpinWait();
      known =
          host.getClassLoader() instanceof ProgramLoader loader
              ? loader.find(host)
              : GeneratedClasses.find(host);
    }
    return known.defined();
  }

  /** Names the site at which a frame stands. */
  private static final class Finder extends MethodVisitor {
    private final MethodScanner scanner;
    private final StackFrame frame;
    private int earlierSites;
    private @Nullable String found;

    Finder(byte[] classFile, StackFrame frame) {
      super(ASM9);
      this.scanner = new MethodScanner(classFile);
      this.frame = frame;
    }

    String find() {
      scanner.scan(
          frame.getMethodName(),
          frame.getDescriptor(),
          this,
          ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      return requireNonNull(found);
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      if (scanner.offset() == frame.getByteCodeIndex() && arguments[1] instanceof Handle target) {
        found =
            String.join(
                " ",
                frame.getMethodName(),
                Integer.toString(frame.getLineNumber()),
                Integer.toString(earlierSites),
                descriptor,
                target.getOwner(),
                target.getName(),
                target.getDesc());
      }
      earlierSites++;
    }
  }
}
