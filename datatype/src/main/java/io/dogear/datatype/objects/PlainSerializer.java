package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.PrimitiveFields;
import io.dogear.datatype.jdk.SentField;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The serialiser of a class or a record whose state no method of its own writes or reads. Such a
 * class may gain or lose {@code writeReplace} while a message is in flight, so this serialiser also
 * reads what {@link SerialRules} has written.
 *
 * <p>The fields that can't be part of a cycle come first. So a hash table in a cycle finds them set
 * when it asks its key for a hash code.
 */
final class PlainSerializer extends Serializer<Object> {
  private final SerialForm form;
  private final PrimitiveFields primitives;
  private final SentField[] references;

  /** A record's components in the order of the message, or null for another class. */
  private final Component @Nullable [] components;

  /** A field of a record, with its place among the parameters of the canonical constructor. */
  private record Component(SentField field, int parameter) {}

  PlainSerializer(Class<?> type) {
    form = SerialForm.of(type);
    List<SentField> fields =
        Arrays.stream(form.levels).flatMap(level -> level.fields().stream()).toList();
    primitives = new PrimitiveFields(fields);
    references =
        fields.stream()
            .filter(field -> !field.type.isPrimitive())
            .sorted(Comparator.comparing(field -> !field.isLeaf()))
            .toArray(SentField[]::new);
    components = type.isRecord() ? componentsOf(type) : null;
  }

  private Component[] componentsOf(Class<?> type) {
    List<String> names =
        Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName).toList();
    return Stream.concat(primitives.inOrder.stream(), Arrays.stream(references))
        .map(field -> new Component(field, names.indexOf(field.name)))
        .toArray(Component[]::new);
  }

  @Override
  public void write(Kryo kryo, Output out, Object object) {
    if (form.writeReplace != null) {
      SerialRules.INSTANCE.write(kryo, out, object);
      return;
    }
    int at = ((BoundedOutput) out).claim(1 + primitives.bytes);
    out.getBuffer()[at] = SerialRules.PLAIN;
    primitives.write(object, out.getBuffer(), at + 1);
    for (SentField field : references) {
      kryo.writeClassAndObject(out, field.reference(object));
    }
  }

  @Override
  public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
    MessageGraph graph = (MessageGraph) kryo;
    byte kind = in.readByte();
    if (kind != SerialRules.PLAIN) {
      return SerialRules.read(graph, in, type, kind);
    }
    int id = graph.newestId();
    Object object;
    try {
      object = components == null ? graph.made(form.newBlank()) : readRecord(graph, in, components);
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e instanceof InvocationTargetException ? e.getCause() : e);
    }
    if (components == null) {
      primitives.read(in.getBuffer(), ((BoundedInput) in).take(primitives.bytes), object);
      for (SentField field : references) {
        field.setReference(object, graph.readClassAndObject(in));
      }
    }
    return form.readResolve == null ? object : SerialRules.resolve(graph, id, form, object);
  }

  private Object readRecord(Kryo kryo, Input in, Component[] components)
      throws ReflectiveOperationException {
    @Nullable Object[] values = new Object[components.length];
    for (Component component : components) {
      values[component.parameter] = component.field.readValue(kryo, in);
    }
    return form.newInstance(values);
  }
}
