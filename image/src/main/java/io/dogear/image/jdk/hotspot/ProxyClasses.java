package io.dogear.image.jdk.hotspot;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Makes the classes of dynamic proxies. */
public final class ProxyClasses {
  private ProxyClasses() {}

  /**
   * The proxy class for some interfaces, with this identity hash if the class is new. Groovy, for
   * one, files the methods of each class under that class's hash.
   */
  @SuppressWarnings("deprecation") // There is no other way to get the class without an instance.
  public static Class<?> find(@Nullable ClassLoader loader, List<Class<?>> interfaces, int hash) {
    Class<?> builder = JdkInternals.type("java.lang.reflect.Proxy$ProxyBuilder");
    AtomicLong made = JdkInternals.get(builder, "nextUniqueNumber", AtomicLong.class);
    long before = made.get();
    Class<?> type = Proxy.getProxyClass(loader, interfaces.toArray(new Class<?>[0]));
    if (type.getSimpleName().equals("$Proxy" + before)) {
      // The JDK has hashed the new class, to enter it in its table of proxy classes.
      Class<?> table = JdkInternals.type("jdk.internal.loader.AbstractClassLoaderValue");
      Object key =
          JdkMethods.call(table, "sub", JdkInternals.get(builder, "reverseProxyCache"), type);
      JdkMethods.call(table, "remove", key, loader, true);
      IdentityHashes.replace(type, hash);
      JdkMethods.call(table, "putIfAbsent", key, loader, true);
    }
    return type;
  }
}
