package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.security.SecureClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;

/** The JDK's share of a class loader. Nothing here runs a method that a program may override. */
public final class JvmLoaders {
  private static final JavaLangAccess LANG = SharedSecrets.getJavaLangAccess();
  private static final int NESTMATE = 1;
  private static final int HIDDEN = 2;
  private static final int STRONG = 4;
  private static final long CLASS_DATA = UNSAFE.objectFieldOffset(Class.class, "classData");
  private static final List<String> VERSION_FIELDS =
      List.of(
          "specTitle",
          "specVersion",
          "specVendor",
          "implTitle",
          "implVersion",
          "implVendor",
          "sealBase");

  private JvmLoaders() {}

  /** Whether a loader is a {@link URLClassLoader} or of a class of the program's. */
  public static boolean isSavable(ClassLoader loader) {
    Class<?> type = loader.getClass();
    return JdkInternals.isPrograms(loader)
        || (loader instanceof URLClassLoader
            && (type.getPackageName().equals("java.net") || JdkInternals.isDogears(type)));
  }

  /** A table that lives exactly as long as a loader. */
  @SuppressWarnings("unchecked") // The JDK's table takes any key and value.
  public static Map<Object, Object> attachments(ClassLoader loader) {
    return (Map<Object, Object>) LANG.createOrGetClassLoaderValueMap(loader);
  }

  /** The class that the JVM knows a loader to give for a name, or null. */
  public static @Nullable Class<?> known(ClassLoader loader, String name) {
    try {
      return (Class<?>) Handles.FIND_LOADED.invokeExact(loader, name);
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
  }

  private static final class Handles {
    static final MethodHandle FIND_LOADED =
        JdkInternals.method(ClassLoader.class, "findLoadedClass", 1);
  }

  static int hiddenFlags(List<MethodHandles.Lookup.ClassOption> options) {
    return HIDDEN
        | (options.contains(MethodHandles.Lookup.ClassOption.NESTMATE) ? NESTMATE : 0)
        | (options.contains(MethodHandles.Lookup.ClassOption.STRONG) ? STRONG : 0);
  }

  /** Defines a class, which is hidden if it has a host, and does not initialise it. */
  public static Class<?> define(
      ClassLoader loader,
      String name,
      byte[] classFile,
      @Nullable ProtectionDomain domain,
      @Nullable Class<?> host,
      int flags) {
    return host == null
        ? LANG.defineClass(loader, name, classFile, domain, null)
        : LANG.defineClass(
            loader, host, name.replace('.', '/'), classFile, domain, false, flags, null);
  }

  /** Lets the code of a named module call Dogear's classes. */
  public static void readUnnamedModules(Module module) {
    LANG.addReadsAllUnnamed(module);
  }

  public static @Nullable Object classData(Class<?> hidden) {
    return RawFields.reference(hidden, CLASS_DATA);
  }

  public static void setClassData(Class<?> hidden, @Nullable Object data) {
    RawFields.setReference(hidden, CLASS_DATA, data);
  }

  /** A loader's search path, or none if it is no {@link URLClassLoader}. */
  public static List<URL> urls(ClassLoader loader) {
    if (!(loader instanceof URLClassLoader)) {
      return List.of();
    }
    Object path = JdkInternals.get(loader, "ucp", Object.class);
    List<URL> urls =
        List.of((URL[]) requireNonNull(JdkMethods.call(path.getClass(), "getURLs", path)));
    if (JdkInternals.isPrograms(JdkInternals.get(path, "jarHandler"))
        || urls.stream()
            .anyMatch(url -> JdkInternals.isPrograms(JdkInternals.get(url, "handler")))) {
      throw new CheckpointDeclinedException(
          "a URLClassLoader whose URLs have a stream handler of the program's own; give it file: or jar: URLs");
    }
    return urls;
  }

  public static boolean isClosed(ClassLoader loader) {
    return loader instanceof URLClassLoader
        && JdkInternals.get(JdkInternals.get(loader, "ucp", Object.class), "closed", Boolean.class);
  }

  /** Writes what {@link #make} needs, other than the loader's class and parent. */
  public static void describe(ClassLoader loader, Encoder out) {
    out.putInt(System.identityHashCode(loader));
    out.putString(Objects.toString(field(loader, "name"), ""));
    out.putByte(field(loader, "parallelLockMap") == null ? 0 : 1).putByte(isClosed(loader) ? 1 : 0);
    out.putList(urls(loader), url -> out.putString(url.toExternalForm()));
    Map<?, ?> packages = (Map<?, ?>) requireNonNull(field(loader, "packages"));
    out.putList(
        List.copyOf(packages.entrySet()),
        entry -> {
          out.putString((String) entry.getKey());
          for (String name : VERSION_FIELDS) {
            Object value =
                entry.getValue() instanceof Package described
                    ? JdkInternals.get(
                        JdkInternals.get(described, "versionInfo", Object.class), name)
                    : null;
            out.putList(value == null ? List.of() : List.of(value.toString()), out::putString);
          }
        });
  }

  /** Makes a loader of any class, and runs only the constructors of the JDK on it. */
  public static ClassLoader make(Class<?> type, @Nullable ClassLoader parent, Decoder in) {
    ClassLoader loader = (ClassLoader) JdkInternals.allocate(type);
    IdentityHashes.offer(loader, in.getInt() & Integer.MAX_VALUE);
    String given = in.getString();
    String name = given.isEmpty() ? null : given;
    if (in.getByte() != 0) {
      registerAsParallelCapable(type);
    }
    boolean closed = in.getByte() != 0;
    URL[] urls = in.getList(() -> url(in.getString())).toArray(new URL[0]);
    try {
      MethodType constructor = methodType(void.class, String.class, ClassLoader.class);
      if (loader instanceof URLClassLoader) {
        PrivilegedHandles.initialiser(
                URLClassLoader.class, constructor.insertParameterTypes(1, URL[].class))
            .invoke(loader, name, urls, parent);
      } else {
        PrivilegedHandles.initialiser(
                loader instanceof SecureClassLoader ? SecureClassLoader.class : ClassLoader.class,
                constructor)
            .invoke(loader, name, parent);
      }
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
    if (closed) {
      Object path = JdkInternals.get(loader, "ucp", Object.class);
      JdkMethods.call(path.getClass(), "closeLoaders", path);
    }
    for (int left = in.getCount(Integer.BYTES); left > 0; left--) {
      definePackage(loader, in);
    }
    return loader;
  }

  private static void definePackage(ClassLoader loader, Decoder in) {
    String name = in.getString();
    @Nullable String[] version = new String[VERSION_FIELDS.size()];
    for (int i = 0; i < version.length; i++) {
      List<String> value = in.getList(in::getString);
      version[i] = value.isEmpty() ? null : value.getFirst();
    }
    String sealBase = version[version.length - 1];
    try {
      Class<?>[] texts = new Class<?>[version.length];
      Arrays.fill(texts, String.class);
      JdkInternals.trustedLookup()
          .findSpecial(
              ClassLoader.class,
              "definePackage",
              methodType(Package.class, texts).appendParameterTypes(URL.class),
              ClassLoader.class)
          .invoke(
              loader,
              name,
              version[0],
              version[1],
              version[2],
              version[3],
              version[4],
              version[5],
              sealBase == null ? null : url(sealBase));
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
  }

  private static void registerAsParallelCapable(Class<?> type) {
    if (!JdkInternals.isJdks(type)) {
      registerAsParallelCapable(type.getSuperclass());
      JdkMethods.callStatic("java.lang.ClassLoader$ParallelLoaders", "register", type);
    }
  }

  /** The loader that has defined a package. */
  public static @Nullable ClassLoader loaderOf(Package described) {
    return JdkInternals.get(described, "module", Module.class).getClassLoader();
  }

  /**
   * Writes the choices that a program has made with {@code setDefaultAssertionStatus} and its like.
   */
  public static void saveAssertionStatus(ClassLoader loader, RecordWriter out) {
    out.writeBoolean(UNSAFE.getBoolean(loader, offset("defaultAssertionStatus")));
    out.writeReference(field(loader, "packageAssertionStatus"), "assertion status");
    out.writeReference(field(loader, "classAssertionStatus"), "assertion status");
  }

  public static void loadAssertionStatus(ClassLoader loader, RecordReader in) {
    UNSAFE.putBoolean(loader, offset("defaultAssertionStatus"), in.readBoolean());
    UNSAFE.putReference(loader, offset("packageAssertionStatus"), in.readNullable(Map.class));
    UNSAFE.putReference(loader, offset("classAssertionStatus"), in.readNullable(Map.class));
  }

  /** Parses what {@link URL#toExternalForm} gave. */
  @SuppressWarnings("deprecation") // Such a text need not be a valid URI.
  public static URL url(String text) {
    try {
      return new URL(text);
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reflection hides the fields of {@code ClassLoader}. */
  private static @Nullable Object field(ClassLoader loader, String name) {
    return UNSAFE.getReference(loader, offset(name));
  }

  private static long offset(String name) {
    return UNSAFE.objectFieldOffset(ClassLoader.class, name);
  }
}
