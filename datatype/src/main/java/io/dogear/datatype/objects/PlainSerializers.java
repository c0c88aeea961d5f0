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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The serialisers of classes and records that have no serial methods of their own. */
final class PlainSerializers {
  private PlainSerializers() {}

  /** Null for any other class. */
  static @Nullable Serializer<?> of(Class<?> type) {
    SerialForm form = SerialForm.of(type);
    if (!form.isPlain()) {
      return null;
    }
    List<SentField> fields = new ArrayList<>();
    for (ClassLevel level : form.levels) {
      fields.addAll(level.fields());
    }
    return type.isRecord() ? new OfRecord(form, type, fields) : new OfClass(form, fields);
  }

  private static void requirePlain(Input in, Class<?> type) {
    if (in.readByte() != SerialRules.PLAIN) {
      throw SerialRules.otherForm(type);
    }
  }

  private static KryoException failure(ReflectiveOperationException e) {
    return new KryoException(e instanceof InvocationTargetException ? e.getCause() : e);
  }

  /** All primitives come first, so that a cycle sees them set. */
  private static final class OfClass extends Serializer<Object> {
    private final SerialForm form;
    private final PrimitiveFields primitives;
    private final SentField[] references;

    OfClass(SerialForm form, List<SentField> fields) {
      this.form = form;
      primitives = new PrimitiveFields(fields);
      references =
          fields.stream().filter(field -> !field.type.isPrimitive()).toArray(SentField[]::new);
    }

    @Override
    public void write(Kryo kryo, Output out, Object object) {
      int at = ((BoundedOutput) out).claim(1 + primitives.bytes);
      out.getBuffer()[at] = SerialRules.PLAIN;
      primitives.write(object, out.getBuffer(), at + 1);
      for (SentField field : references) {
        kryo.writeClassAndObject(out, field.reference(object));
      }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
      requirePlain(in, type);
      Object object;
      try {
        object = ((MessageGraph) kryo).made(form.newBlank());
      } catch (ReflectiveOperationException e) {
        throw failure(e);
      }
      primitives.read(in.getBuffer(), MessageGraph.take(in, primitives.bytes), object);
      for (SentField field : references) {
        field.setReference(object, kryo.readClassAndObject(in));
      }
      return object;
    }
  }

  /**
   * The components come in the order of {@link ClassLevel}, and go to the record's canonical
   * constructor.
   */
  private static final class OfRecord extends Serializer<Object> {
    private final SerialForm form;
    private final SentField[] components;

    /** The place of each component among the constructor's parameters. */
    private final int[] parameters;

    OfRecord(SerialForm form, Class<?> type, List<SentField> fields) {
      this.form = form;
      List<String> names =
          Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName).toList();
      components = fields.toArray(SentField[]::new);
      parameters = fields.stream().mapToInt(field -> names.indexOf(field.name)).toArray();
    }

    @Override
    public void write(Kryo kryo, Output out, Object object) {
      out.writeByte(SerialRules.PLAIN);
      for (SentField component : components) {
        component.write(kryo, out, object);
      }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
      requirePlain(in, type);
      @Nullable Object[] values = new Object[components.length];
      for (int i = 0; i < values.length; i++) {
        values[parameters[i]] = components[i].readValue(kryo, in);
      }
      try {
        return form.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw failure(e);
      }
    }
  }
}
