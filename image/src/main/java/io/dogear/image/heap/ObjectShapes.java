package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkStrings;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.table.TableIterators;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldCopyPolicy;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.image.jdk.type.JdkConstants;
import io.dogear.image.jdk.type.StackTraces;
import io.dogear.image.jdk.type.UncheckedAccess;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each object is written: by an adapter, as a record, as one of the JDK's constants, or
 * by its fields, in that order. An object that fits none of these declines the checkpoint.
 */
final class ObjectShapes {
  private final List<Adapter> adapters;
  private final ClassTableWriter classes;
  private final IdentityHashMap<Class<?>, ClassPlan> plans = new IdentityHashMap<>();
  private final List<ObjectShape> shapes = new ArrayList<>();
  private @Nullable ClassPlan last;
  private @Nullable ClassPlan lastReached;

  ObjectShapes(List<Adapter> adapters, ClassTableWriter classes) {
    this.adapters = adapters;
    this.classes = classes;
  }

  ObjectShape of(Object object) {
    if (last == null || last.type != object.getClass()) {
      last = plan(object.getClass());
    }
    return last.shape(object);
  }

  /**
   * Whether an object is mere data. No table of Dogear's or of the JVM's then comes to hold the
   * object while it is saved, and its hash plays no part in where {@link BlockWriter} puts it.
   */
  boolean needsNoHash(Object object) {
    if (lastReached == null || lastReached.type != object.getClass()) {
      lastReached = plan(object.getClass());
    }
    if (object instanceof String text) {
      return JdkStrings.bytes(text).length < HeapFormat.BLOCK_BYTES;
    }
    long width = lastReached.elementBytes;
    return lastReached.mereData
        && (width == 0 || width * Array.getLength(object) < HeapFormat.BLOCK_BYTES);
  }

  private ClassPlan plan(Class<?> type) {
    ClassPlan plan = plans.get(type);
    if (plan == null) {
      plan = new ClassPlan(type);
      plans.put(type, plan);
    }
    return plan;
  }

  boolean holdsUnsafe() {
    for (Class<?> type : plans.keySet()) {
      if (UncheckedAccess.isUnsafe(type)) {
        return true;
      }
    }
    return false;
  }

  void write(RecordWriter out) {
    out.writeInt(shapes.size());
    for (ObjectShape shape : shapes) {
      out.writeInt(shape.form());
      out.writeInt(shape.type());
      out.writeString(shape.name());
      out.writeString(shape.layout().signature());
    }
  }

  private ObjectShape add(
      int form, int type, String name, FieldLayout layout, @Nullable Adapter adapter) {
    shapes.add(new ObjectShape(shapes.size(), form, type, name, layout, adapter));
    return shapes.getLast();
  }

  private static boolean isBox(Class<?> type) {
    return type == Character.class
        || (type.getSuperclass() == Number.class && type.getPackageName().equals("java.lang"));
  }

  private static FieldLayout layout(Class<?> type) {
    try {
      return FieldLayout.of(type);
    } catch (NoClassDefFoundError e) {
      throw new CheckpointDeclinedException(
          "a "
              + type.getName()
              + ", whose fields need "
              + e.getMessage()
              + "; put that class on the class path");
    }
  }

  /** What is known of one class. */
  private final class ClassPlan {
    final Class<?> type;
    final boolean mereData;

    /** The size of an element if this is a class of primitive arrays, or else 0. */
    final long elementBytes;

    private final Adapter[] candidates;
    private final @Nullable JdkConstants constants;
    private final boolean record;
    private final boolean throwable;
    private final boolean cursor;
    private final Map<Object, ObjectShape> variants = new HashMap<>();
    private @Nullable ObjectShape ordinary;

    ClassPlan(Class<?> type) {
      this.type = type;
      List<Adapter> interested = new ArrayList<>(0);
      for (Adapter adapter : adapters) {
        if (adapter.handles(type)) {
          interested.add(adapter);
        }
      }
      candidates = interested.toArray(new Adapter[0]);
      record = RecordKinds.isRecord(type);
      throwable = Throwable.class.isAssignableFrom(type);
      boolean jdk = ClassOrigin.isJdk(type) && type != String.class && type != Class.class;
      constants = jdk ? JdkConstants.of(type) : null;
      cursor = jdk && TableIterators.isCursor(type);
      // The adapters of these classes take only the few objects that the JDK holds.
      boolean seldomAdapted = type == Object.class || isBox(type);
      mereData =
          (candidates.length == 0 || seldomAdapted)
              && !record
              && type != Class.class
              && !Enum.class.isAssignableFrom(type)
              && !Reference.class.isAssignableFrom(type);
      boolean primitives = type.isArray() && type.getComponentType().isPrimitive();
      elementBytes = primitives ? Memory.elementBytes(type) : 0;
    }

    ObjectShape shape(Object object) {
      if (throwable) {
        StackTraces.materialise((Throwable) object);
      }
      for (Adapter adapter : candidates) {
        if (adapter.takes(object)) {
          return adapted(adapter);
        }
      }
      if (record) {
        return record(RecordKinds.recordOf(object).recordKind());
      }
      Field holder = constants == null ? null : constants.holder(object);
      if (holder != null) {
        // Each constant is met once.
        int owner = classes.number(holder.getDeclaringClass());
        return add(HeapFormat.CONSTANT, owner, holder.getName(), FieldLayout.NONE, null);
      }
      if (cursor) {
        TableIterators.checkSavable(object);
      }
      if (ordinary == null) {
        ordinary = ordinary();
      }
      return ordinary;
    }

    private ObjectShape adapted(Adapter adapter) {
      ObjectShape shape = variants.get(adapter);
      if (shape == null) {
        Class<?> named = type;
        while (ClassOrigin.isInternal(named) || named.isHidden()) {
          named = named.getSuperclass();
        }
        FieldLayout copied = layout(type).only(adapter::copies);
        shape = add(HeapFormat.ADAPTED, classes.number(named), adapter.kind(), copied, adapter);
        variants.put(adapter, shape);
      }
      return shape;
    }

    private ObjectShape record(String kind) {
      ObjectShape shape = variants.get(kind);
      if (shape == null) {
        int subclass = ClassOrigin.isDogear(type) ? -1 : classes.number(type);
        shape = add(HeapFormat.RECORD, subclass, kind, layout(type), null);
        variants.put(kind, shape);
      }
      return shape;
    }

    private ObjectShape ordinary() {
      if (type == String.class || type == Class.class) {
        return add(
            type == Class.class ? HeapFormat.CLASS : HeapFormat.STRING,
            -1,
            "",
            FieldLayout.NONE,
            null);
      }
      if (type.isArray()) {
        boolean primitive = type.getComponentType().isPrimitive();
        int form = primitive ? HeapFormat.PRIMITIVE_ARRAY : HeapFormat.REFERENCE_ARRAY;
        return add(form, classes.number(type), "", FieldLayout.NONE, null);
      }
      FieldLayout layout = layout(type);
      String objection = FieldCopyPolicy.objection(type);
      if (objection != null) {
        throw new CheckpointDeclinedException(objection);
      }
      if (JvmClasses.hasFailed(type)) {
        throw new CheckpointDeclinedException(
            "a "
                + type.getName()
                + ", whose class's initialiser has failed; set that variable to null");
      }
      int form = Enum.class.isAssignableFrom(type) ? HeapFormat.ENUM : HeapFormat.PLAIN;
      return add(form, classes.number(type), "", layout, null);
    }
  }
}
