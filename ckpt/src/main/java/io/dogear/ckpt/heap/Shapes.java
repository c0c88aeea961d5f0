package io.dogear.ckpt.heap;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.ckpt.heap.table.Cursors;
import io.dogear.ckpt.heap.type.ClassTableWriter;
import io.dogear.ckpt.heap.type.FieldLayout;
import io.dogear.ckpt.heap.type.JdkConstants;
import io.dogear.ckpt.heap.type.Origin;
import io.dogear.ckpt.heap.type.Policy;
import io.dogear.ckpt.heap.type.StackTraces;
import io.dogear.ckpt.jvm.InitialisationState;
import io.dogear.ckpt.jvm.Internals;
import io.dogear.messaging.state.RecordWriter;
import io.dogear.messaging.state.Stateful;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each object is written: by an adapter, as a record, as one of the JDK's constants, or
 * by its fields, in that order. What is none of these declines.
 */
final class Shapes {
  private final List<Adapter> adapters;
  private final ClassTableWriter classes;
  private final IdentityHashMap<Class<?>, Plan> plans = new IdentityHashMap<>();
  private final List<Shape> shapes = new ArrayList<>();
  private @Nullable Plan last;

  Shapes(List<Adapter> adapters, ClassTableWriter classes) {
    this.adapters = adapters;
    this.classes = classes;
  }

  Shape of(Object object) {
    Class<?> type = object.getClass();
    Plan plan = last;
    if (plan == null || plan.type != type) {
      plan = plans.get(type);
      if (plan == null) {
        plan = new Plan(type);
        plans.put(type, plan);
      }
      last = plan;
    }
    return plan.shape(object);
  }

  boolean holdsUnsafe() {
    for (Class<?> type : plans.keySet()) {
      if (type.getName().equals("sun.misc.Unsafe")) {
        return true;
      }
    }
    return false;
  }

  void write(RecordWriter out) {
    out.writeInt(shapes.size());
    for (Shape shape : shapes) {
      out.writeInt(shape.form());
      out.writeInt(shape.type());
      out.writeString(shape.name());
      out.writeString(shape.layout().signature());
    }
  }

  private Shape add(
      int form, int type, String name, FieldLayout layout, @Nullable Adapter adapter) {
    shapes.add(new Shape(shapes.size(), form, type, name, layout, adapter));
    return shapes.getLast();
  }

  private static FieldLayout layout(Class<?> type) {
    try {
      return FieldLayout.of(type);
    } catch (NoClassDefFoundError e) {
      throw new Declined(
          "a "
              + type.getName()
              + ", whose fields need "
              + e.getMessage()
              + "; put that class on the class path");
    }
  }

  /** What is known of one class. */
  private final class Plan {
    final Class<?> type;
    private final Adapter[] candidates;
    private final @Nullable JdkConstants constants;
    private final boolean record;
    private final boolean throwable;
    private final boolean cursor;
    private final Map<Object, Shape> variants = new HashMap<>();
    private @Nullable Shape ordinary;

    Plan(Class<?> type) {
      this.type = type;
      List<Adapter> interested = new ArrayList<>(0);
      for (Adapter adapter : adapters) {
        if (adapter.handles(type)) {
          interested.add(adapter);
        }
      }
      candidates = interested.toArray(new Adapter[0]);
      record = Stateful.class.isAssignableFrom(type);
      throwable = Throwable.class.isAssignableFrom(type);
      boolean jdk = Origin.isJdk(type) && type != String.class && type != Class.class;
      constants = jdk ? JdkConstants.of(type) : null;
      cursor = jdk && Cursors.isCursor(type);
    }

    Shape shape(Object object) {
      if (throwable) {
        StackTraces.materialise((Throwable) object);
      }
      for (Adapter adapter : candidates) {
        if (adapter.takes(object)) {
          return adapted(adapter);
        }
      }
      if (record) {
        return record(((Stateful) object).recordKind());
      }
      Field holder = constants == null ? null : constants.holder(object);
      if (holder != null) {
        // Each constant is met once.
        int owner = classes.number(holder.getDeclaringClass());
        return add(Format.CONSTANT, owner, holder.getName(), FieldLayout.NONE, null);
      }
      if (cursor) {
        Cursors.checkSavable(object);
      }
      if (ordinary == null) {
        ordinary = ordinary();
      }
      return ordinary;
    }

    private Shape adapted(Adapter adapter) {
      Shape shape = variants.get(adapter);
      if (shape == null) {
        Class<?> named = type;
        while (Origin.isInternal(named) || named.isHidden()) {
          named = named.getSuperclass();
        }
        FieldLayout copied = layout(type).only(adapter::copies);
        shape = add(Format.ADAPTED, classes.number(named), adapter.kind(), copied, adapter);
        variants.put(adapter, shape);
      }
      return shape;
    }

    private Shape record(String kind) {
      Shape shape = variants.get(kind);
      if (shape == null) {
        int subclass = Origin.isDogear(type) ? -1 : classes.number(type);
        shape = add(Format.RECORD, subclass, kind, layout(type), null);
        variants.put(kind, shape);
      }
      return shape;
    }

    private Shape ordinary() {
      if (type == String.class || type == Class.class) {
        return add(
            type == Class.class ? Format.CLASS : Format.STRING, -1, "", FieldLayout.NONE, null);
      }
      if (type.isArray()) {
        boolean primitive = type.getComponentType().isPrimitive();
        int form = primitive ? Format.PRIMITIVE_ARRAY : Format.REFERENCE_ARRAY;
        return add(form, classes.number(type), "", FieldLayout.NONE, null);
      }
      FieldLayout layout = layout(type);
      String objection = Policy.objection(type);
      if (objection != null) {
        throw new Declined(objection);
      }
      if (!Internals.isInitialised(type) && InitialisationState.hasFailed(type)) {
        throw new Declined(
            "a "
                + type.getName()
                + ", whose class's initialiser has failed; drop it before MPI calls");
      }
      int form = Enum.class.isAssignableFrom(type) ? Format.ENUM : Format.PLAIN;
      return add(form, classes.number(type), "", layout, null);
    }
  }
}
