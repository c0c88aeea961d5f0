package io.dogear.image.jdk.invoke;

import static java.lang.invoke.MethodType.methodType;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** Saves what {@link MethodHandleProxies#asInterfaceInstance} returns: an interface and handles. */
public final class WrapperInstanceAdapter extends Adapter {
  public WrapperInstanceAdapter() {
    super("handle-wrapper/1");
  }

  /** Whether the JDK has generated a class to implement an interface with a method handle. */
  public static boolean isWrapperClass(Class<?> type) {
    return type.isHidden()
        && type.getModule().isNamed()
        && type.getModule().getName().startsWith("jdk.MHProxy");
  }

  @Override
  public boolean handles(Class<?> type) {
    return isWrapperClass(type);
  }

  @Override
  public void save(Object wrapper, RecordWriter out) {
    out.writeReference(MethodHandleProxies.wrapperInstanceType(wrapper), "interface");
  }

  /** Any handle that fits every method will do, since the fields are then replaced. */
  @Override
  public Object create(Class<?> type, RecordReader in) {
    Class<?> implemented = in.read(Class.class);
    MethodHandle any =
        MethodHandles.empty(methodType(Object.class, Object[].class)).withVarargs(true);
    return MethodHandleProxies.asInterfaceInstance(implemented, any);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }
}
