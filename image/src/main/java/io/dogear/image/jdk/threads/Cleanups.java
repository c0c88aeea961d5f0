package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The program's {@code Cleaner} actions and {@code finalize()} methods that have yet to run.
 *
 * <p>They run on threads of the JDK's, at a time that the garbage collector chooses. A survey holds
 * on to the objects that they wait for, so that none starts while the heap is being written.
 */
public final class Cleanups {
  private static final String JDKS_CLEANER = "Common-Cleaner";
  private static final String CLEANER = "jdk.internal.ref.CleanerImpl";
  private static final long REFERENT = UNSAFE.objectFieldOffset(Reference.class, "referent");

  /** Not null once the collector has found a finalizer's object unreachable. */
  private static final long NEXT_IN_QUEUE = UNSAFE.objectFieldOffset(Reference.class, "next");

  private final Class<?> finalizer = JdkInternals.type("java.lang.ref.Finalizer");
  private final long firstFinalizer = UNSAFE.objectFieldOffset(finalizer, "unfinalized");
  private final long nextFinalizer = UNSAFE.objectFieldOffset(finalizer, "next");
  private final Object finalizerLock =
      UNSAFE.getReference(finalizer, UNSAFE.objectFieldOffset(finalizer, "lock"));

  private final List<Object> cleanables = new ArrayList<>();
  private final List<Object> finalizables = new ArrayList<>();
  private final List<Object> held = new ArrayList<>();
  private List<Object> restoredFinalizables = List.of();

  Cleanups() {}

  /** What {@code Cleaner.register} has returned, for each action that has not run. */
  public List<Object> cleanables() {
    return cleanables;
  }

  /** The objects whose {@code finalize()} has not run. */
  public List<Object> finalizables() {
    return finalizables;
  }

  /** Has these restored objects finalised once the program has resumed and dropped them. */
  public void finalizeLater(List<Object> objects) {
    restoredFinalizables = objects;
  }

  boolean isEmpty() {
    return cleanables.isEmpty() && finalizables.isEmpty();
  }

  /**
   * Finds and holds the clean-ups. Describes a clean-up that is about to run, or returns null if
   * there is none.
   */
  @Nullable String survey(Collection<Thread> threads) {
    forget();
    String due = surveyFinalizers();
    for (Thread thread : threads) {
      Object task = ThreadFields.task(thread);
      if (task != null
          && task.getClass().getName().equals(CLEANER)
          && !thread.getName().equals(JDKS_CLEANER)) {
        String dueAction = surveyCleaner(task);
        due = due == null ? dueAction : due;
      }
    }
    return due;
  }

  private @Nullable String surveyFinalizers() {
    synchronized (finalizerLock) {
      for (Object entry = UNSAFE.getReference(finalizer, firstFinalizer);
          entry != null;
          entry = UNSAFE.getReference(entry, nextFinalizer)) {
        Object object = referent(entry);
        if (object != null && isProgramsFinalizable(object)) {
          if (UNSAFE.getReferenceVolatile(entry, NEXT_IN_QUEUE) != null) {
            return "finalize() of a " + object.getClass().getName() + " is about to run";
          }
          finalizables.add(object);
        }
      }
    }
    return null;
  }

  /** A zip file system writes its archive when it is finalised. */
  private static boolean isProgramsFinalizable(Object object) {
    return JdkInternals.isPrograms(object)
        || (object.getClass().getName().equals("jdk.nio.zipfs.ZipFileSystem")
            && JdkInternals.get(object, "hasUpdate", Boolean.class));
  }

  private @Nullable String surveyCleaner(Object cleaner) {
    for (Object cleanable :
        CleanerAdapter.active(JdkInternals.get(cleaner, "activeList", Object.class))) {
      Object action = CleanerAdapter.action(cleanable);
      if (action != null && isProgramsAction(action)) {
        Object object = referent(cleanable);
        if (object == null) {
          return "the Cleaner action " + action.getClass().getName() + " is about to run";
        }
        held.add(object);
        cleanables.add(cleanable);
      }
    }
    return null;
  }

  /** The JDK's own actions are of classes that no program can name. */
  static boolean isProgramsAction(Object action) {
    Class<?> type = action.getClass();
    return JdkInternals.isJdks(type)
        ? Modifier.isPublic(type.getModifiers())
            && type.getModule().isExported(type.getPackageName())
        : !JdkInternals.isDogears(type);
  }

  static @Nullable Object referent(Object reference) {
    return UNSAFE.getReference(reference, REFERENT);
  }

  /** Whether a thread may run the program's clean-ups, and is not waiting for one. */
  static boolean isRunningOne(Thread thread, StackTraceElement[] stack) {
    boolean cleans = false;
    boolean waits = false;
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      cleans |= type.equals(CLEANER) || type.equals("java.lang.ref.Finalizer$FinalizerThread");
      waits |= type.equals("java.lang.ref.ReferenceQueue");
    }
    return cleans && !waits && !thread.getName().equals(JDKS_CLEANER);
  }

  void forget() {
    cleanables.clear();
    finalizables.clear();
    held.clear();
  }

  /** Allocating an object without its constructor has not registered it for finalisation. */
  void registerRestored() {
    if (!restoredFinalizables.isEmpty() && JdkInternals.get(finalizer, "ENABLED", Boolean.class)) {
      MethodHandle register = JdkInternals.method(finalizer, "register", 1);
      restoredFinalizables.reversed().forEach(object -> JdkInternals.call(register, object));
    }
    restoredFinalizables = List.of();
  }
}
