package io.dogear.image.jdk.logging;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.Set;

/**
 * Copies the JDK objects that Logback and Log4j keep from reading their configuration. So both are
 * saved like any other library, so levels set in code and half-filled buffers come back too.
 */
final class ConfigurationAdapter extends Adapter {
  private static final Set<String> CLASSES =
      Set.of(
          "java.lang.RuntimePermission",
          "java.lang.StackWalker",
          "java.net.URL",
          "org.xml.sax.helpers.AttributesImpl",
          "org.xml.sax.helpers.LocatorImpl");

  ConfigurationAdapter() {
    super("configuration/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return CLASSES.contains(type.getName());
  }

  @Override
  public boolean takes(Object object) {
    return !(object instanceof URL)
        || JdkInternals.isJdks(JdkInternals.get(object, "handler", Object.class).getClass());
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().equals("handler");
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    if (object instanceof URL url) {
      Object handler =
          JdkMethods.callStatic("java.net.URL", "getURLStreamHandler", url.getProtocol());
      JdkInternals.set(url, "handler", handler);
    }
  }
}
