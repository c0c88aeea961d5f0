package io.dogear.image.loader;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.hotspot.DefinitionHooks;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.type.ClassOrigin;
import java.io.File;
import java.lang.reflect.Proxy;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sees what the program's own class loaders are asked for, and answers in their place when their
 * code must not run: while a heap is written, and while one is read.
 *
 * <p>Writing a heap reflects on classes, which loads the types of their fields and methods. So
 * {@link #settle} loads those beforehand, while the program's threads still run.
 */
public final class LoaderRequests {
  /** Answers in a loader's place. */
  public interface Answers {
    /** The class, or null to let the loader's own code run. */
    @Nullable Class<?> get(ClassLoader loader, String name) throws ClassNotFoundException;
  }

  /** What is known of one loader. */
  private static final class Notes {
    final Set<String> asked = ConcurrentHashMap.newKeySet();
    final Set<String> absent = ConcurrentHashMap.newKeySet();

    /**
     * By name, the classes that were loaded only by {@link #settle}, and those it has been through.
     */
    final Set<String> incidental = ConcurrentHashMap.newKeySet();

    final Set<String> settled = ConcurrentHashMap.newKeySet();

    /** When each jar was last modified, as of the first class that came from it. */
    final Map<File, Long> jars = new ConcurrentHashMap<>();

    volatile int number;
  }

  private record Request(ClassLoader loader, String name) {}

  private final ProgramLoader program;
  private final AtomicInteger lastNumber;
  private final Map<Integer, ClassLoader> restored = new HashMap<>();
  private volatile @Nullable Thread answering;
  private volatile @Nullable Thread settling;
  private @Nullable Answers answers;
  private volatile @Nullable Request postponed;

  LoaderRequests(ProgramLoader program, AtomicInteger lastNumber) {
    this.program = program;
    this.lastNumber = lastNumber;
  }

  /** Whether the program has made this loader, and it is of a kind that can be saved. */
  public boolean isProgramsOwn(@Nullable ClassLoader loader) {
    return loader != null
        && JvmLoaders.isSavable(loader)
        && !ClassOrigin.hasDogearLoader(loader.getClass());
  }

  /** Whether a request to this loader may run the program's code. */
  public boolean runsProgramCode(@Nullable ClassLoader loader) {
    return loader != null
        && isProgramsOwn(loader)
        && (!ClassOrigin.isJdk(loader.getClass()) || runsProgramCode(loader.getParent()));
  }

  private Notes notes(ClassLoader loader) {
    return (Notes) JvmLoaders.attachments(loader).computeIfAbsent(Notes.class, _ -> new Notes());
  }

  /** A number for one of the program's own loaders, which is unique in the rank. */
  public int numberOf(ClassLoader loader) {
    Notes notes = notes(loader);
    if (notes.number == 0) {
      notes.number = lastNumber.incrementAndGet();
    }
    return notes.number;
  }

  /** Gives a restored loader its number. It is found by that until {@link #endAnswers}. */
  public void restore(int number, ClassLoader loader) {
    notes(loader).number = number;
    restored.put(number, loader);
  }

  public @Nullable ClassLoader restored(int number) {
    return restored.get(number);
  }

  void defined(ClassLoader loader, Class<?> type) {
    if (Thread.currentThread().equals(settling)) {
      notes(loader).incidental.add(type.getName());
    }
    CodeSource source = type.getProtectionDomain().getCodeSource();
    File jar =
        source == null || source.getLocation() == null
            ? null
            : PluginFiles.fileAt(source.getLocation());
    if (jar != null && !notes(loader).jars.containsKey(jar) && jar.isFile()) {
      notes(loader).jars.put(jar, jar.lastModified());
    }
  }

  /** Whether a loader still reads a jar that has since been replaced or deleted. */
  boolean hasOutlived(ClassLoader loader, File jar) {
    Long modified = notes(loader).jars.get(jar);
    return modified != null && modified != jar.lastModified();
  }

  /** The classes of other loaders that the JVM has been given by this loader, by their names. */
  @SuppressWarnings("ReferenceEquality")
  public Map<String, Class<?>> delegated(ClassLoader loader) {
    Map<String, Class<?>> found = new TreeMap<>();
    for (Iterator<String> names = notes(loader).asked.iterator(); names.hasNext(); ) {
      String name = names.next();
      Class<?> type = JvmLoaders.known(loader, name);
      if (type == null || type.getClassLoader() == loader) {
        names.remove();
      } else if (!Proxy.isProxyClass(type)) {
        found.put(name, type);
      }
    }
    return found;
  }

  @Nullable Class<?> answer(ClassLoader loader, String name) throws ClassNotFoundException {
    if (!isProgramsOwn(loader)) {
      return null;
    }
    if (name.startsWith("io.dogear.")
        && ClassOrigin.isInProductPackage(name)
        && isCalledByRewrittenCode(name)) {
      return program.loadClass(name);
    } else if (name.equals(PollHooks.type().getName())
        || name.equals(DefinitionHooks.HOLDER_NAME)) {
      return Class.forName(name, false, null);
    }
    boolean answered = Thread.currentThread().equals(answering);
    if (answered && name.startsWith("java.")) {
      return Class.forName(name, false, ClassLoader.getPlatformClassLoader());
    } else if (!name.startsWith("java.")) {
      notes(loader).asked.add(name);
    }
    return answered ? requireNonNull(answers).get(loader, name) : null;
  }

  /** A loader need not see Dogear's classes, but the code that Dogear adds to its classes must. */
  private boolean isCalledByRewrittenCode(String name) {
    return name.startsWith("io.dogear.image.")
        || name.equals(program.host.clockStandIns().getName())
        || name.equals(program.host.usageStandIns().getName());
  }

  /** Has the requests of the calling thread answered, until {@link #endAnswers}. */
  public void beginAnswers(Answers newAnswers) {
    answers = newAnswers;
    answering = Thread.currentThread();
  }

  /** Postpones the checkpoint if the calling thread needs a class that no loader has given yet. */
  public void beginWrite() {
    beginAnswers(
        (loader, name) -> {
          if (!runsProgramCode(loader)) {
            return null;
          } else if (notes(loader).absent.contains(name)) {
            throw new ClassNotFoundException(name);
          }
          postponed = new Request(loader, name);
          throw new RetryAtNextCallException(
              "an object whose class needs " + name + ", which has yet to be loaded");
        });
  }

  public void endAnswers() {
    answering = null;
    answers = null;
    restored.clear();
  }

  /** Loads all that writing a heap may need of the program's own loaders. */
  public void settle(List<LoadedClass> generated) {
    settling = Thread.currentThread();
    try {
      Request request = postponed;
      postponed = null;
      if (request != null) {
        load(request.loader, request.name);
      }
      for (LoadedClass loaded : generated) {
        Class<?> type = loaded.type();
        ClassLoader loader = type.getClassLoader();
        if (runsProgramCode(loader)
            && (JvmClasses.isInitialised(type)
                || !notes(loader).incidental.contains(type.getName()))
            && notes(loader).settled.add(type.getName())) {
          reflectOn(type, loader);
        }
      }
    } finally {
      settling = null;
    }
  }

  private void reflectOn(Class<?> type, ClassLoader loader) {
    List<Supplier<Object>> steps =
        List.of(type::getDeclaredFields, type::getDeclaredMethods, type::getDeclaredConstructors);
    for (Supplier<Object> step : steps) {
      try {
        Object _ = step.get();
      } catch (NoClassDefFoundError optional) {
        load(loader, String.valueOf(optional.getMessage()).replace('/', '.'));
      } catch (LinkageError | RuntimeException _) {
        // The program meets the same failure if it ever uses the class.
      }
    }
  }

  private void load(ClassLoader loader, String name) {
    try {
      Class<?> _ = Class.forName(name, false, loader);
    } catch (ClassNotFoundException | LinkageError | RuntimeException _) {
      notes(loader).absent.add(name);
    }
  }
}
