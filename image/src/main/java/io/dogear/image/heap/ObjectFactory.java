package io.dogear.image.heap;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldCopyPolicy;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.image.jdk.type.JdkConstants;
import io.dogear.image.loader.BuildMapping;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stored {@link ObjectShape}, checked against this JVM. It makes or finds that shape's objects.
 */
final class ObjectFactory {
  private static final String ADVICE = "; resume with the class path and the JDK that wrote it";

  final int form;
  final Class<?> type;
  final String name;
  private final String signature;
  private final BuildMapping changes;
  private final @Nullable Adapter adapter;
  private FieldLayout layout = FieldLayout.NONE;
  private @Nullable Class<?> laidOut;

  ObjectFactory(RecordReader in, ClassTable classes, List<Adapter> adapters) {
    changes = classes.changes();
    form = in.readInt();
    int number = in.readInt();
    type = number < 0 ? void.class : classes.get(number);
    name = in.readString();
    signature = in.readString();
    adapter = form == HeapFormat.ADAPTED ? findAdapter(adapters) : null;
    boolean fits =
        switch (form) {
          case HeapFormat.PLAIN, HeapFormat.ENUM -> isCopyable() && FieldCopyPolicy.admits(type);
          case HeapFormat.REFERENCE_ARRAY -> Object[].class.isAssignableFrom(type);
          case HeapFormat.PRIMITIVE_ARRAY ->
              type.isArray() && type.getComponentType().isPrimitive();
          case HeapFormat.RECORD -> number < 0 || RecordKinds.isRecord(type);
          case HeapFormat.STRING, HeapFormat.CLASS, HeapFormat.CONSTANT, HeapFormat.ADAPTED -> true;
          default -> false;
        };
    if (!fits) {
      throw in.malformed("a " + type.getName() + " can't have the form " + form);
    }
    if (form == HeapFormat.PLAIN || form == HeapFormat.ENUM) {
      layOut(type);
    }
  }

  FieldLayout layout() {
    return layout;
  }

  Adapter adapter() {
    return Objects.requireNonNull(adapter);
  }

  /**
   * Takes the layout from an object that an adapter, the table of kinds or the caller has supplied.
   */
  Object accept(Object object) {
    if (object.getClass() != laidOut) {
      if (laidOut != null && !signature.isEmpty()) {
        throw HeapInput.damaged("objects of the kind '" + name + "' have different classes");
      }
      layOut(object.getClass());
    }
    return object;
  }

  Object root(Stateful root) {
    if (form != HeapFormat.RECORD) {
      throw HeapInput.damaged("the root '" + root.recordKind() + "' is not a record");
    }
    if (!root.recordKind().equals(name)) {
      throw unknownKind();
    }
    return accept(root);
  }

  Object blankRecord() {
    if (type != void.class) {
      return accept(JvmClasses.allocate(type));
    }
    Object blank = RecordKinds.blank(name);
    if (blank == null) {
      throw unknownKind();
    }
    return accept(blank);
  }

  Object constant() {
    Field holder = declaredField(type, name);
    Object value =
        holder != null && JdkConstants.isHolder(holder) ? RawFields.staticReference(holder) : null;
    if (value == null) {
      throw new RestartRefusedException(
          "the checkpoint needs " + type.getName() + "." + name + ", which is gone" + ADVICE);
    }
    return value;
  }

  /** An enum's own constant if its initialiser has run in this JVM, or else a blank one. */
  Object enumConstant(String constant) {
    Field holder = declaredField(type.isEnum() ? type : type.getSuperclass(), constant);
    Object made =
        holder != null && holder.isEnumConstant() ? RawFields.staticReference(holder) : null;
    return made != null && made.getClass() == type ? made : JvmClasses.allocate(type);
  }

  private boolean isCopyable() {
    return !type.isArray()
        && !type.isPrimitive()
        && !type.isInterface()
        && (Enum.class.isAssignableFrom(type)
            ? form == HeapFormat.ENUM && !ClassOrigin.isJdk(type)
            : form == HeapFormat.PLAIN);
  }

  private void layOut(Class<?> actual) {
    layout =
        adapter == null ? FieldLayout.of(actual) : FieldLayout.of(actual).only(adapter::copies);
    laidOut = actual;
    if (!changes.newFields().isEmpty()) {
      layout = layout.only(changes::wasSaved);
    }
    if (!layout.signature().equals(changes.signature(signature))) {
      throw new RestartRefusedException(
          actual.getName()
              + " had the fields {"
              + signature
              + "} in the checkpoint, and now has {"
              + layout.signature()
              + "}"
              + ADVICE);
    }
  }

  private Adapter findAdapter(List<Adapter> adapters) {
    for (Adapter candidate : adapters) {
      if (candidate.kind().equals(name)) {
        return candidate;
      }
    }
    throw unknownKind();
  }

  private RestartRefusedException unknownKind() {
    return new RestartRefusedException(
        "the checkpoint holds a '"
            + name
            + "', which this release of Dogear does not know;"
            + " resume with the release that wrote it");
  }

  private static @Nullable Field declaredField(Class<?> owner, String name) {
    try {
      return owner.getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      return null;
    }
  }
}
