package io.dogear.image.jdk.logging;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.Set;

/**
 * Copies what Logback and Log4j keep of their start-up. With that they are saved like any other
 * library, so levels set in code and half-filled buffers come back too.
 */
final class ConfigurationAdapter implements Adapter {
  private static final Set<String> CLASSES =
      Set.of(
          "java.lang.RuntimePermission",
          "java.lang.StackWalker",
          "java.net.URL",
          "org.xml.sax.helpers.AttributesImpl",
          "org.xml.sax.helpers.LocatorImpl");

  @Override
  public String kind() {
    return "configuration/1";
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
  public void save(Object object, RecordWriter out) {}

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().equals("handler");
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    if (object instanceof URL url) {
      Object handler =
          JdkInternals.call(
              JdkInternals.method(URL.class, "getURLStreamHandler", 1), url.getProtocol());
      JdkInternals.set(url, "handler", handler);
    }
  }
}
