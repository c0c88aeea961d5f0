package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.JdkValues;
import java.io.Externalizable;
import java.io.StreamCorruptedException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes and reads an object in Kryo's stream as Java serialisation would in its own. */
final class SerialRules extends Serializer<Object> {
  static final SerialRules INSTANCE = new SerialRules();

  // What follows an object's class.
  private static final byte STATE = 0;
  private static final byte REPLACEMENT = 1;
  private static final byte PROXY = 2;

  /** Is written by the {@link PlainSerializer}. */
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
    if (form.writeReplace != null && object != null && object.getClass() == original.getClass()) {
      Object earlier = graph.earlierOriginal(original, object);
      if (earlier != null) {
        out.writeByte(REPLACEMENT);
        graph.writeClassAndObject(out, earlier);
        return;
      }
    }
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
    return read((GraphKryo) kryo, in, type, in.readByte());
  }

  /** Reads the rest of an object, whose first byte was this kind. */
  static @Nullable Object read(GraphKryo graph, Input in, Class<?> type, byte kind) {
    try {
      return readObject(graph, in, type, kind);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (InvocationTargetException e) {
      throw new KryoException(e.getCause());
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  private static @Nullable Object readObject(GraphKryo graph, Input in, Class<?> type, byte kind)
      throws Throwable {
    if (kind == REPLACEMENT) {
      return graph.readClassAndObject(in);
    }
    if (kind == PROXY) {
      return readProxy(graph, in);
    }
    if (kind != STATE) {
      throw new StreamCorruptedException("the bytes of a " + type.getName() + " are damaged");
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
    return form.readResolve == null ? object : resolve(graph, id, form, object);
  }

  /** Calls an object's {@code readResolve}, whose result all later references then lead to. */
  static @Nullable Object resolve(GraphKryo graph, int id, SerialForm form, Object object) {
    try {
      Object resolved = apply(form.readResolve, object);
      graph.identify(id, resolved);
      return resolved;
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new KryoException(e);
    }
  }

  /** The proxy is made before its handler, which may lead back to it. */
  private static Object readProxy(GraphKryo graph, Input in) {
    int id = graph.newestId();
    var interfaces = (Class<?>[]) graph.readClassAndObject(in);
    Object proxy =
        Proxy.newProxyInstance(graph.getClassLoader(), interfaces, SerialRules::tooEarly);
    graph.identify(id, proxy);
    var handler = (InvocationHandler) graph.readClassAndObject(in);
    JdkValues.setHandler((Proxy) proxy, Objects.requireNonNull(handler));
    return proxy;
  }

  private static Object tooEarly(Object proxy, Method method, Object[] arguments) {
    throw new KryoException(method + " was called on a proxy whose handler was still being read");
  }

  private static @Nullable Object apply(@Nullable MethodHandle hook, Object object)
      throws Throwable {
    return hook == null ? object : hook.invoke(object);
  }
}
