package io.dogear.image.loader;

import io.dogear.image.jdk.hotspot.DefinitionHooks;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * The classes that a program defines as it runs, in a loader of its own or through a lookup. Each
 * gets the same polls and redirected calls as a class from the class path, and its class file is
 * kept for as long as the class lives.
 *
 * <p>Many such classes may have one name, so each has a <i>key</i>: its name, a slash and a number
 * that is unique in the rank, such as {@code Script1/12}.
 */
public final class GeneratedClasses implements DefinitionHooks.Handler {
  /** One of these is in each class file that defines classes or makes a loader that does. */
  private static final List<String> TRIGGERS =
      List.of("defineClass", "defineHiddenClass", "net/URLClassLoader", "net.URLClassLoader");

  private static final URL NO_LOCATION = ClassPathFile.url("file:/");

  private static final ClassValue<@Nullable LoadedClass[]> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected @Nullable LoadedClass[] computeValue(Class<?> type) {
          return new LoadedClass[1];
        }
      };

  /**
   * How a class was defined.
   *
   * @param number rises in the order of definition, so a superclass has a lower one
   * @param name the name in the class file, to which the JVM adds a suffix for a hidden class
   * @param host for a hidden class, the class of the lookup that defined it
   * @param flags for {@link JvmLoaders#define}
   */
  public record Origin(int number, String name, @Nullable Class<?> host, int flags) {
    /** The class's key. */
    public String key() {
      return name + "/" + number;
    }
  }

  private final ProgramLoader program;
  private final LoaderRequests requests;
  private final AtomicInteger lastNumber = new AtomicInteger();

  // The keys of these two tables are strings that only the classes themselves keep alive.
  private final Map<String, WeakReference<LoadedClass>> byKey = new WeakHashMap<>();
  private final Map<String, ClassFile> newestByName = new WeakHashMap<>();
  private volatile boolean watching;
  private volatile boolean installed;

  GeneratedClasses(ProgramLoader program) {
    this.program = program;
    this.requests = new LoaderRequests(program, lastNumber);
  }

  /** Whether a class is known by a key, and not by its name on the class path. */
  public static boolean isKey(String nameOrKey) {
    return nameOrKey.indexOf('/') >= 0;
  }

  /** The name in a key. A name is returned as it is. */
  public static String nameIn(String nameOrKey) {
    return isKey(nameOrKey) ? nameOrKey.substring(0, nameOrKey.indexOf('/')) : nameOrKey;
  }

  /** Records the program's definitions, from the first class on that could make one. */
  public void watch() {
    watching = true;
  }

  /** Records the program's definitions from now on, with numbers above this one. */
  public void continueAfter(int number) {
    lastNumber.set(number);
    install();
  }

  /** The highest number that a class or a loader has been given. */
  public int lastNumber() {
    return lastNumber.get();
  }

  /** What the program's own loaders are asked for. */
  public LoaderRequests requests() {
    return requests;
  }

  private void install() {
    if (!installed) {
      DefinitionHooks.install(this);
      installed = true;
    }
  }

  /** Readies for what a class may do with other classes, and gives the class file to define. */
  byte[] hooked(byte[] classFile) {
    if (!watching) {
      return classFile;
    }
    String text = new String(classFile, StandardCharsets.ISO_8859_1);
    boolean overridesLoad =
        text.contains("\0\11loadClass") && DefinitionHooks.overridesLoad(classFile);
    for (String trigger : TRIGGERS) {
      if (!installed && (overridesLoad || text.contains(trigger))) {
        install();
      }
    }
    return overridesLoad ? DefinitionHooks.patchOverride(classFile) : classFile;
  }

  /** What is known of a class, or null unless it is one of these. */
  public static @Nullable LoadedClass find(Class<?> type) {
    return type.getClassLoader() == null ? null : BY_CLASS.get(type)[0];
  }

  synchronized @Nullable LoadedClass find(String key) {
    WeakReference<LoadedClass> known = byKey.get(key);
    return known == null ? null : known.get();
  }

  /** The class file that was last defined under a name, in any loader. */
  synchronized @Nullable ClassFile newest(String className) {
    return newestByName.get(className);
  }

  /** Those that the garbage collector has not removed. */
  public synchronized List<LoadedClass> all() {
    List<LoadedClass> all = new ArrayList<>();
    for (WeakReference<LoadedClass> reference : byKey.values()) {
      LoadedClass known = reference.get();
      if (known != null) {
        all.add(known);
      }
    }
    return all;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Class<?> define(
      ClassLoader loader,
      byte[] classFile,
      @Nullable Class<?> host,
      int flags,
      Function<byte[], Class<?>> definer) {
    if (loader != program && !requests.isProgramsOwn(loader)) {
      return null;
    }
    String name;
    byte[] withPolls;
    byte[] bytes;
    ClassFile file;
    try {
      name = new ClassReader(classFile).getClassName().replace('/', '.');
      file = announce(name, classFile);
      withPolls = PollInserter.insert(classFile);
      bytes = program.rewrite(file, withPolls, null);
    } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
      // The JVM reports that in its own words.
      return null;
    }
    Class<?> type = definer.apply(bytes);
    if (type.getModule().isNamed()) {
      JvmLoaders.readUnnamedModules(type.getModule());
    }
    Origin origin = new Origin(lastNumber.incrementAndGet(), name, host, flags);
    add(new LoadedClass(type, file, bytes, withPolls.length != classFile.length, origin));
    requests.defined(loader, type);
    return type;
  }

  @Override
  public @Nullable Class<?> load(ClassLoader loader, String name) throws ClassNotFoundException {
    return requests.answer(loader, name);
  }

  /** Makes a class file known by its name, before its class is defined. */
  public synchronized ClassFile announce(String name, byte[] classFile) {
    ClassFile file = new ClassFile(classFile, NO_LOCATION, null);
    newestByName.remove(name);
    newestByName.put(name, file);
    return file;
  }

  /** Defines a saved class again, with whatever {@link ProgramLoader#patch} has for its key. */
  public Class<?> defineAgain(
      ClassLoader loader, Origin origin, ClassFile file, @Nullable ProtectionDomain domain) {
    byte[] withPolls = PollInserter.insert(file.bytes());
    byte[] bytes = program.rewrite(file, withPolls, origin.key());
    Class<?> type =
        JvmLoaders.define(loader, origin.name, bytes, domain, origin.host, origin.flags);
    add(new LoadedClass(type, file, bytes, withPolls.length != file.bytes().length, origin));
    return type;
  }

  private synchronized void add(LoadedClass loaded) {
    BY_CLASS.get(loaded.type())[0] = loaded;
    byKey.put(loaded.key(), new WeakReference<>(loaded));
  }
}
