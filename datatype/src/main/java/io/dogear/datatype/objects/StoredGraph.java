package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.EnumNameSerializer;
import io.dogear.datatype.jdk.TableLayouts;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One graph whose reader may have other versions of its classes. Enum constants go by name, and a
 * class's first object is preceded by a description of how its state is laid out.
 */
@SuppressWarnings("rawtypes") // As Kryo declares them.
final class StoredGraph extends GraphKryo {
  private final Map<SerialForm, ClassLevel[]> described = new HashMap<>();
  private final Map<String, Class<?>> lost = new HashMap<>();
  private final Map<String, Class<?>> added = new HashMap<>();
  private final List<Class<?>> enums = new ArrayList<>();
  private final @Nullable TableLayouts tables;

  /** A graph that stores the layouts of hash tables, or else only their entries. */
  StoredGraph(ClassLoader loader, boolean withLayouts) {
    super(loader);
    tables = withLayouts ? new TableLayouts(this) : null;
  }

  TableLayouts tables() {
    return Objects.requireNonNull(tables);
  }

  /** The constants of all enums that have been written or read. */
  List<Enum<?>> enumConstants() {
    return enums.stream()
        .flatMap(type -> Arrays.stream(type.getEnumConstants()))
        .<Enum<?>>map(constant -> (Enum<?>) constant)
        .toList();
  }

  @Override
  boolean writeLayout(ClassLevel level, Output out, Object object) {
    return tables != null && tables.write(level.type, out, object);
  }

  @Override
  boolean readLayout(ClassLevel level, Input in, Object object) {
    return tables != null && tables.read(level.type, in, object);
  }

  @Override
  void replaced(Object original, Object replacement) {
    if (tables != null) {
      tables.orderSerialForm(original, replacement);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public Serializer getDefaultSerializer(Class type) {
    if (!type.isEnum()) {
      return super.getDefaultSerializer(type);
    }
    enums.add(type);
    return new EnumNameSerializer(type);
  }

  /** Kryo leaves out the class of an array's elements if it is final, as it may no longer be. */
  @Override
  public boolean isFinal(Class type) {
    return false;
  }

  @Override
  ClassLevel[] levelsToWrite(SerialForm form, Output out) {
    if (described.putIfAbsent(form, form.levels) == null) {
      Field unsentField = form.unsentField();
      if (unsentField != null) {
        throw new KryoException(
            "%s.%s would be lost, as a subclass is Serializable and its class is not; make both classes Serializable, or neither, or make the field transient"
                .formatted(unsentField.getDeclaringClass().getName(), unsentField.getName()));
      }
      out.writeString(form.outline());
      for (ClassLevel level : form.levels) {
        level.describe(out);
      }
    }
    return form.levels;
  }

  @Override
  ClassLevel[] levelsToRead(SerialForm form, Input in) {
    ClassLevel[] levels = described.get(form);
    if (levels == null) {
      String then = in.readString();
      if (!form.outline().equals(then)) {
        throw new KryoException("what was saved as " + then + " is now " + form.outline());
      }
      levels =
          Arrays.stream(form.levels)
              .map(level -> level.asDescribed(in, lost, added))
              .toArray(ClassLevel[]::new);
      lost.forEach(this::requireNotMoved);
      described.put(form, levels);
    }
    return levels;
  }

  private void requireNotMoved(String field, Class<?> from) {
    Class<?> to = added.get(field);
    if (to != null) {
      throw new KryoException(
          "the field %s has moved from %s to %s; keep the old field in its class until the job has taken another checkpoint"
              .formatted(field, from.getName(), to.getName()));
    }
  }
}
