package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Externalizable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Writes and reads an object in Kryo's stream as Java serialisation would in its own. */
final class SerialRules extends Serializer<Object> {
  // What follows an object's class.
  private static final byte STATE = 0;
  private static final byte REPLACEMENT = 1;
  private static final byte PROXY = 2;

  /** Is written by the {@link PlainSerializers}. */
  static final byte PLAIN = 3;

  @Override
  public void write(Kryo kryo, Output out, Object object) {
    try {
      writeObject((GraphKryo) kryo, out, object);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  private static void writeObject(GraphKryo graph, Output out, Object original) throws Throwable {
    if (original instanceof Proxy) {
      out.writeByte(PROXY);
      graph.writeClassAndObject(out, original.getClass().getInterfaces());
      graph.writeClassAndObject(out, Proxy.getInvocationHandler(original));
      return;
    }
    SerialForm form = SerialForm.of(original.getClass());
    Object object = apply(form.writeReplace, original);
    if (object == null || object.getClass() != original.getClass()) {
      if (object != null) {
        graph.replaced(original, object);
      }
      out.writeByte(REPLACEMENT);
      graph.writeClassAndObject(out, object);
      return;
    }
    form.requireSendable();
    out.writeByte(STATE);
    ClassLevel[] levels = graph.levelsToWrite(form, out);
    if (form.external) {
      graph.hookOutput().writeExternal(out, (Externalizable) object);
      return;
    }
    for (ClassLevel level : levels) {
      if (!level.hasHooks()) {
        level.write(graph, out, object);
      } else if (!graph.writeLayout(level, out, object)) {
        graph.hookOutput().writeLevel(out, level, object);
      }
    }
  }

  @Override
  public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
    try {
      return readObject((GraphKryo) kryo, in, type);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (InvocationTargetException e) {
      throw new KryoException(e.getCause());
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  private static @Nullable Object readObject(GraphKryo graph, Input in, Class<?> type)
      throws Throwable {
    byte kind = in.readByte();
    if (kind == REPLACEMENT) {
      return graph.readClassAndObject(in);
    }
    if (kind == PROXY) {
      var interfaces = (Class<?>[]) graph.readClassAndObject(in);
      var handler = (InvocationHandler) graph.readClassAndObject(in);
      return Proxy.newProxyInstance(graph.getClassLoader(), interfaces, handler);
    }
    if (kind != STATE) {
      throw otherForm(type);
    }
    SerialForm form = SerialForm.of(type);
    form.requireSendable();
    ClassLevel[] levels = graph.levelsToRead(form, in);
    if (type.isRecord()) {
      return apply(form.readResolve, form.newRecord(levels[0].readValues(graph, in)));
    }
    int id = graph.newestId();
    Object object = form.newInstance();
    graph.reference(object);
    graph.identify(id, object);
    if (form.external) {
      graph.hookInput().readExternal(in, (Externalizable) object);
    }
    for (ClassLevel level : levels) {
      if (!level.hasHooks()) {
        level.read(graph, in, object);
      } else if (!graph.readLayout(level, in, object)) {
        graph.hookInput().readLevel(in, level, object);
      }
    }
    if (form.readResolve == null) {
      return object;
    }
    Object resolved = apply(form.readResolve, object);
    graph.identify(id, resolved);
    return resolved;
  }

  /** The error for a message that an earlier version of a class has written. */
  static KryoException otherForm(Class<?> type) {
    return new KryoException(
        type.getName() + " has gained or lost a serial method since the message was sent");
  }

  private static @Nullable Object apply(@Nullable MethodHandle hook, Object object)
      throws Throwable {
    return hook == null ? object : hook.invoke(object);
  }
}
