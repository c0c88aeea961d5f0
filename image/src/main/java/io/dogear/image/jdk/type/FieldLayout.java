package io.dogear.image.jdk.type;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fields that are stored for objects of one class: superclass first, then by name. */
public final class FieldLayout {
  /** The width of a field that holds a reference. */
  public static final int REFERENCE = 0;

  /** The layout of an object that is stored without fields. */
  public static final FieldLayout NONE = new FieldLayout(List.of());

  /** Fields that belong to one JVM, and that their owners do without or fill in again. */
  private static final Set<String> DROPPED =
      Set.of(
          "java.awt.Cursor.disposer",
          "java.awt.Cursor.pData",
          "java.awt.Font.flmref",
          "java.awt.Font.font2DHandle",
          "java.awt.Font.pData",
          "java.awt.Font.peer",
          "java.awt.Image.surfaceManager",
          "java.awt.color.ICC_ColorSpace.srgb2this",
          "java.awt.color.ICC_ColorSpace.this2srgb",
          "java.awt.color.ICC_ColorSpace.this2xyz",
          "java.awt.color.ICC_ColorSpace.xyz2this",
          "java.awt.image.IndexColorModel.colorData",
          "java.lang.Throwable.backtrace",
          "java.lang.Throwable.depth",
          "java.lang.StackTraceElement.declaringClassObject",
          "java.lang.ref.Reference.discovered",
          "java.util.concurrent.locks.ReentrantReadWriteLock$Sync.cachedHoldCounter",
          "jdk.internal.foreign.layout.ValueLayouts$AbstractValueLayout.handle");

  private static final ClassValue<FieldLayout> WHOLE =
      new ClassValue<>() {
        @Override
        protected FieldLayout computeValue(Class<?> type) {
          return new FieldLayout(storedFields(type));
        }
      };

  private final Field[] fields;
  private final long[] offsets;
  private final int[] widths;
  private final Class<?>[] types;
  private final String signature;

  private FieldLayout(List<Field> stored) {
    fields = stored.toArray(new Field[0]);
    offsets = new long[fields.length];
    widths = new int[fields.length];
    types = new Class<?>[fields.length];
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < fields.length; i++) {
      offsets[i] = UNSAFE.objectFieldOffset(fields[i]);
      types[i] = fields[i].getType();
      widths[i] = types[i].isPrimitive() ? UNSAFE.arrayIndexScale(types[i].arrayType()) : REFERENCE;
      text.append(i == 0 ? "" : ", ")
          .append(ClassOrigin.isInternal(types[i]) ? "?" : types[i].getName());
      text.append(' ').append(fields[i].getName());
    }
    signature = text.toString();
  }

  /** Every instance field of a class but those that Dogear's own classes declare. */
  public static FieldLayout of(Class<?> type) {
    return WHOLE.get(type);
  }

  /** Some of those fields. */
  public FieldLayout only(Predicate<Field> wanted) {
    List<Field> kept = new ArrayList<>();
    for (Field field : fields) {
      if (wanted.test(field)) {
        kept.add(field);
      }
    }
    return new FieldLayout(kept);
  }

  public int size() {
    return fields.length;
  }

  public Field field(int index) {
    return fields[index];
  }

  /** Where a field lies in an object. */
  public long offset(int index) {
    return offsets[index];
  }

  /** A primitive field's size in bytes, or {@link #REFERENCE}. */
  public int width(int index) {
    return widths[index];
  }

  /** What a field of an object refers to. Null for a primitive field. */
  public @Nullable Object referent(Object object, int index) {
    return widths[index] == REFERENCE ? UNSAFE.getReference(object, offsets[index]) : null;
  }

  public Class<?> type(int index) {
    return types[index];
  }

  /** The fields' types and names, which must be the same in the JVM that reads them. */
  public String signature() {
    return signature;
  }

  private static List<Field> storedFields(Class<?> type) {
    List<Field> stored = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      if (ClassOrigin.isDogear(owner)) {
        continue;
      }
      TreeMap<String, Field> byName = new TreeMap<>();
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && !DROPPED.contains(owner.getName() + "." + field.getName())) {
          // A class file may have two fields of one name.
          byName.put(field.getName() + " " + field.getType().getName(), field);
        }
      }
      stored.addAll(0, byName.values());
    }
    return stored;
  }
}
