package io.dogear.image.settings;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;

/**
 * Saves the JVM's tables of settings by name. A program that holds {@code System.getenv()} gets the
 * new JVM's map, and its checkpoint holds no value that the program did not ask for.
 */
final class SettingsAdapter implements Adapter {
  private static final String ENVIRONMENT = "environment";
  private static final String PROPERTIES = "properties";

  private final Object properties;

  SettingsAdapter(Object properties) {
    this.properties = properties;
  }

  @Override
  public String kind() {
    return "jvm-settings/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return type == System.getenv().getClass() || type == properties.getClass();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    return object == System.getenv() || object == properties;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(object instanceof RecordingProperties ? PROPERTIES : ENVIRONMENT);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return switch (in.readString()) {
      case ENVIRONMENT -> System.getenv();
      case PROPERTIES -> properties;
      default -> throw in.malformed("a JVM has no such table of settings");
    };
  }
}
