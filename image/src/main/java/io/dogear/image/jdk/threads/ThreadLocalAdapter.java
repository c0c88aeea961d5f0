package io.dogear.image.jdk.threads;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Saves a thread local with its value in each of the program's threads. So a thread local is saved
 * only if the program can reach it, which leaves out the JDK's and Dogear's.
 */
final class ThreadLocalAdapter extends Adapter {
  private final Set<Thread> threads;

  ThreadLocalAdapter(Set<Thread> threads) {
    super("thread-local/1", ThreadLocal.class);
    this.threads = threads;
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }

  @Override
  public void saveContents(Object local, RecordWriter out) {
    for (Thread thread : threads) {
      Object entry = entry(local, thread);
      if (entry != null) {
        out.writeReference(thread, "thread");
        out.writeReference(JdkInternals.get(entry, "value"), "get()");
      }
    }
    out.writeReference(null, "thread");
  }

  private static @Nullable Object entry(Object local, Thread thread) {
    Object map = JdkInternals.call(Methods.GET_MAP, local, thread);
    return map == null ? null : JdkInternals.call(Methods.GET_ENTRY, map, local);
  }

  @Override
  public void loadContents(Object local, RecordReader in) {
    for (Thread thread; (thread = in.readNullable(Thread.class)) != null; ) {
      JdkInternals.call(Methods.SET, local, thread, in.readReference());
    }
  }

  /** Writes what a thread that has not started has inherited. No survey finds such a thread. */
  static void saveInherited(Thread thread, RecordWriter out) {
    Object map =
        JdkThreads.stateOf(thread) == Thread.State.NEW
            ? JdkInternals.get(thread, "inheritableThreadLocals")
            : null;
    for (Object entry :
        map == null ? new Object[0] : JdkInternals.get(map, "table", Object[].class)) {
      if (entry instanceof Reference<?> key
          && key.get() instanceof ThreadLocal<?> local
          && !JdkInternals.isDogears(local.getClass())) {
        out.writeReference(local, "inherited thread local");
        out.writeReference(JdkInternals.get(entry, "value"), "inherited value");
      }
    }
    out.writeReference(null, "inherited thread local");
  }

  /** Reads what {@link #saveInherited} wrote. */
  static void loadInherited(Thread thread, RecordReader in) {
    for (Object local; (local = in.readNullable(ThreadLocal.class)) != null; ) {
      JdkInternals.call(Methods.SET, local, thread, in.readReference());
    }
  }

  private static final class Methods {
    static final MethodHandle GET_MAP = JdkInternals.method(ThreadLocal.class, "getMap", 1);
    static final MethodHandle SET = JdkInternals.method(ThreadLocal.class, "set", 2);
    static final MethodHandle GET_ENTRY =
        JdkInternals.method(
            JdkInternals.type("java.lang.ThreadLocal$ThreadLocalMap"), "getEntry", 1);
  }
}
