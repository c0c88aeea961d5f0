package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.call;
import static io.dogear.base.jdk.JdkInternals.get;
import static io.dogear.base.jdk.JdkInternals.method;
import static io.dogear.base.jdk.JdkInternals.set;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.adapter.Adapter;
import java.io.ObjectStreamClass;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;

/** What object streams remember of the objects and classes that have passed through them. */
final class ObjectStreamAdapters {
  private ObjectStreamAdapters() {}

  static List<Adapter> all() {
    return List.of(new HandleTableAdapter(), new DescriptorOfClassAdapter());
  }

  /** The table is keyed by identity hashes, and interned strings may have new ones. */
  private static final class HandleTableAdapter extends RebuildingAdapter {
    HandleTableAdapter() {
      super("object-stream-handles/1", "java.io.ObjectOutputStream$HandleTable");
    }

    @Override
    public void restored(Object table) {
      int[] spine = get(table, "spine", int[].class);
      int[] next = get(table, "next", int[].class);
      Object[] objects = get(table, "objs", Object[].class);
      int size = get(table, "size", Integer.class);
      Arrays.fill(spine, -1);
      for (int handle = 0; handle < size; handle++) {
        int slot = (System.identityHashCode(objects[handle]) & Integer.MAX_VALUE) % spine.length;
        next[handle] = spine[slot];
        spine[slot] = handle;
      }
    }
  }

  /** A descriptor has the offsets of its class's fields, and generated constructors. */
  private static final class DescriptorOfClassAdapter extends RebuildingAdapter {
    DescriptorOfClassAdapter() {
      super(
          "object-stream-class/1",
          "java.io.ObjectStreamClass",
          "cons",
          "canonicalCtr",
          "deserializationCtr",
          "deserializationCtrs",
          "fieldRefl");
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void restored(Object descriptor) {
      Class<?> type = (Class<?>) get(descriptor, "cl");
      ObjectStreamClass fresh = type == null ? null : ObjectStreamClass.lookupAny(type);
      Object fields = get(descriptor, "fields");
      if (fields != null) {
        MethodHandle reflectorFor = method(ObjectStreamClass.class, "getReflector", 2);
        set(descriptor, "fieldRefl", call(reflectorFor, fields, fresh));
      }
      if (type != null && fresh != null) {
        for (String field : List.of("cons", "canonicalCtr", "deserializationCtrs")) {
          set(descriptor, field, get(fresh, field));
        }
        if (get(descriptor, "localDesc") == descriptor) {
          cache(type, descriptor);
        }
      }
    }

    /** A stream describes a class again unless the JDK's cache gives the same descriptor. */
    private static void cache(Class<?> type, Object descriptor) {
      Class<?> caches = JdkInternals.type("java.io.ObjectStreamClass$Caches");
      Object cache = get(caches, "localDescs", Object.class);
      Class<?> reference = JdkInternals.type("java.io.ClassCache$CacheRef");
      Object entry = JdkInternals.construct(reference, descriptor, get(cache, "queue"), type);
      call(method(ClassValue.class, "put", 2), get(cache, "map"), type, entry);
    }
  }
}
