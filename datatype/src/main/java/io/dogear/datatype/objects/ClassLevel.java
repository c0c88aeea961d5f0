package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.SentField;
import io.dogear.datatype.jdk.SerialMembers;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One class in an object's hierarchy: the fields that it sends, and its own methods to do so. */
final class ClassLevel {
  final Class<?> type;
  final @Nullable MethodHandle writeObject;
  final @Nullable MethodHandle readObject;

  /** Primitives first, as in Java, so that a cycle sees them set; then by name. */
  private final SentField[] fields;

  ClassLevel(Class<?> type) {
    this.type = type;
    SerialMembers members = SerialMembers.of(type);
    writeObject = members.writeObject();
    readObject = members.readObject();
    Map<String, SentField> declared = new TreeMap<>();
    Map<String, SentField> sent = new TreeMap<>();
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        (Modifier.isTransient(field.getModifiers()) ? declared : sent)
            .put(field.getName(), new SentField(field));
      }
    }
    if (Serializable.class.isAssignableFrom(type) && !type.isHidden()) {
      declared.putAll(sent);
      sent.clear();
      for (ObjectStreamField listed : ObjectStreamClass.lookup(type).getFields()) {
        SentField real = declared.get(listed.getName());
        boolean bound = real != null && real.type == listed.getType();
        sent.put(listed.getName(), bound ? real : new SentField(listed));
      }
    }
    fields =
        sent.values().stream()
            .sorted(Comparator.comparing(field -> !field.type.isPrimitive()))
            .toArray(SentField[]::new);
  }

  private ClassLevel(ClassLevel current, SentField[] stored) {
    type = current.type;
    writeObject = current.writeObject;
    readObject = current.readObject;
    fields = stored;
  }

  void describe(Output out) {
    out.writeInt(fields.length);
    for (SentField field : fields) {
      out.writeString(field.name);
      out.writeString(field.kind());
    }
  }

  /**
   * The level as an earlier version of its class wrote it. A lost field is skipped and a new one is
   * left zero, but both at once may be a field that was renamed.
   *
   * @param allLost gets this class under the name of each field that it has lost
   * @param allAdded the same for those that it has gained
   */
  ClassLevel asDescribed(Input in, Map<String, Class<?>> allLost, Map<String, Class<?>> allAdded) {
    Map<String, SentField> added = new TreeMap<>();
    Arrays.stream(fields).forEach(field -> added.put(field.name, field));
    List<String> lost = new ArrayList<>();
    List<SentField> stored = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readString();
      String kind = in.readString();
      SentField now = added.remove(name);
      if (now == null) {
        lost.add(name);
      } else if (!now.kind().equals(kind)) {
        throw new KryoException(
            "the field %s.%s was saved as %s, but is now %s"
                .formatted(type.getName(), name, kind, now.type.getTypeName()));
      }
      stored.add(now == null ? SentField.lost(name, kind) : now);
    }
    if (!lost.isEmpty() && !added.isEmpty()) {
      throw new KryoException(
          "%s has lost the fields %s and gained %s, which may be the same under new names; keep the old fields in the class until the job has taken another checkpoint"
              .formatted(type.getName(), lost, added.keySet()));
    }
    lost.forEach(name -> allLost.put(name, type));
    added.keySet().forEach(name -> allAdded.put(name, type));
    return new ClassLevel(this, stored.toArray(SentField[]::new));
  }

  List<SentField> fields() {
    return List.of(fields);
  }

  boolean hasFields() {
    return fields.length > 0;
  }

  boolean hasHooks() {
    return writeObject != null || readObject != null;
  }

  void write(Kryo kryo, Output out, Object object) {
    for (SentField field : fields) {
      field.write(kryo, out, object);
    }
  }

  void read(Kryo kryo, Input in, Object object) {
    for (SentField field : fields) {
      field.read(kryo, in, object);
    }
  }

  /** As {@link #write}, from boxed values by name. A missing one is zero or null. */
  void writeValues(Kryo kryo, Output out, Map<String, @Nullable Object> values) {
    for (SentField field : fields) {
      field.writeValue(kryo, out, values.get(field.name));
    }
  }

  Map<String, @Nullable Object> readValues(Kryo kryo, Input in) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (SentField field : fields) {
      values.put(field.name, field.readValue(kryo, in));
    }
    return values;
  }
}
