package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Restores a {@code Cleaner} as a new cleaner, and registers each saved object and action with it.
 */
final class CleanerAdapter extends Adapter {
  private static final Class<?> CLEANABLE =
      JdkInternals.type("jdk.internal.ref.CleanerImpl$PhantomCleanableRef");
  private static final long ACTION = UNSAFE.objectFieldOffset(CLEANABLE, "action");
  private static final long LIST = UNSAFE.objectFieldOffset(CLEANABLE.getSuperclass(), "list");
  private static final long NODE = UNSAFE.objectFieldOffset(CLEANABLE.getSuperclass(), "node");
  private static final long REFERENT = UNSAFE.objectFieldOffset(Reference.class, "referent");
  private static final long QUEUE = UNSAFE.objectFieldOffset(Reference.class, "queue");

  private final List<Runnable> starts;

  /** The cleaner of each list of cleanables, unless the cleaner has been collected. */
  private final IdentityHashMap<Object, Optional<Object>> owners = new IdentityHashMap<>();

  private final IdentityHashMap<Cleaner, Registry> registries = new IdentityHashMap<>();
  private @Nullable Cleaner forOrphans;

  /** A new cleaner, whose thread would end if it were collected while empty, and its parts. */
  private record Registry(Cleaner cleaner, Object queue, Object list, MethodHandle insert) {
    static Registry of(Cleaner cleaner) {
      Object impl = JdkInternals.get(cleaner, "impl", Object.class);
      Object list = JdkInternals.get(impl, "activeList", Object.class);
      return new Registry(
          cleaner,
          JdkInternals.get(impl, "queue", Object.class),
          list,
          JdkInternals.method(list.getClass(), "insert", 1));
    }
  }

  CleanerAdapter(List<Runnable> starts) {
    super("cleaner/1", Cleaner.class, CLEANABLE);
    this.starts = starts;
  }

  /** The cleanables in one of a cleaner's lists. One of them waits for the cleaner itself. */
  static List<Object> active(Object list) {
    List<Object> all = new ArrayList<>();
    synchronized (list) {
      for (Object node = JdkInternals.get(list, "head");
          node != null;
          node = JdkInternals.get(node, "next")) {
        Object[] slots = JdkInternals.get(node, "arr", Object[].class);
        all.addAll(Arrays.asList(slots).subList(0, JdkInternals.get(node, "size", Integer.class)));
      }
    }
    return all;
  }

  /** A cleanable's action, or null for the cleanable that waits for the cleaner itself. */
  static @Nullable Object action(Object cleanable) {
    return cleanable.getClass() == CLEANABLE ? UNSAFE.getReference(cleanable, ACTION) : null;
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return type == Cleaner.class ? Cleaner.create() : JdkInternals.allocate(type);
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    if (object instanceof Cleaner) {
      return;
    }
    Object referent = UNSAFE.getReference(object, NODE) == null ? null : Cleanups.referent(object);
    Object action = action(object);
    // An action of the JDK's that frees a resource of this process declines by its own fields.
    Optional<Object> owner =
        action != null && !Cleanups.isProgramsAction(action)
            ? Optional.empty()
            : owners.computeIfAbsent(UNSAFE.getReference(object, LIST), CleanerAdapter::ownerOf);
    out.writeReference(owner.orElse(null), "cleaner");
    out.writeReference(action, "action");
    out.writeReference(referent, "object");
  }

  private static Optional<Object> ownerOf(Object list) {
    return active(list).stream()
        .filter(each -> each.getClass().getSimpleName().equals("CleanerCleanable"))
        .findAny()
        .map(Cleanups::referent);
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    if (object instanceof Cleaner) {
      return;
    }
    Cleaner saved = in.readNullable(Cleaner.class);
    Runnable action = in.read(Runnable.class);
    Cleaner cleaner =
        saved != null ? saved : Cleanups.isProgramsAction(action) ? forOrphans() : jdksCleaner();
    Registry registry = registries.computeIfAbsent(cleaner, Registry::of);
    UNSAFE.putReference(object, QUEUE, registry.queue());
    UNSAFE.putReference(object, LIST, registry.list());
    UNSAFE.putReference(object, ACTION, action);
    Object referent = in.readReference();
    if (referent != null) {
      // No action may run before the whole program is back, or in a restart that is refused.
      starts.add(
          () -> {
            UNSAFE.putReference(object, REFERENT, referent);
            JdkInternals.call(registry.insert(), registry.list(), object);
          });
    }
  }

  private static Cleaner jdksCleaner() {
    Class<?> factory = JdkInternals.type("jdk.internal.ref.CleanerFactory");
    return JdkInternals.get(factory, "commonCleaner", Cleaner.class);
  }

  private Cleaner forOrphans() {
    if (forOrphans == null) {
      forOrphans = Cleaner.create();
    }
    return forOrphans;
  }
}
