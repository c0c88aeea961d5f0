package io.dogear.image.settings;

import io.dogear.image.jdk.statics.SettingTables;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The table inside the JVM's system properties. Every way to read a property ends here, whether it
 * is {@code Long.getLong}, reflection or a class of the JDK that the property configures.
 */
@SuppressWarnings("serial") // Properties writes its entries, and never its table.
final class RecordingProperties extends ConcurrentHashMap<Object, Object> {
  private final SettingReads reads;

  private RecordingProperties(Properties initial, SettingReads reads) {
    super(initial);
    this.reads = reads;
  }

  static RecordingProperties install(SettingReads reads) {

    RecordingProperties table = new RecordingProperties(System.getProperties(), reads);
    SettingTables.replaceProperties(table);
    return table;
  }

  @Override
  public @Nullable Object get(Object key) {
    reads.read(key);
    return super.get(key);
  }

  @Override
  public Set<Map.Entry<Object, Object>> entrySet() {
    reads.list();
    return super.entrySet();
  }

  @Override
  public KeySetView<Object, Object> keySet() {
    reads.list();
    return super.keySet();
  }

  @Override
  public Collection<Object> values() {
    reads.list();
    return super.values();
  }

  @Override
  @SuppressWarnings("JdkObsolete")
  public Enumeration<Object> keys() {
    reads.list();
    return super.keys();
  }

  @Override
  public void forEach(BiConsumer<? super Object, ? super Object> action) {
    reads.list();
    super.forEach(action);
  }
}
