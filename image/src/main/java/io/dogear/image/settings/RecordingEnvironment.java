package io.dogear.image.settings;

import static io.dogear.base.jdk.Memory.UNSAFE;

import java.lang.reflect.Field;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stands between {@link System#getenv()} and the JDK's table of environment variables. */
final class RecordingEnvironment extends AbstractMap<String, String> {
  /** The JDK's table, which Dogear can read unrecorded. */
  final Map<String, String> variables;

  private final SettingReads reads;

  private RecordingEnvironment(Map<String, String> variables, SettingReads reads) {
    this.variables = variables;
    this.reads = reads;
  }

  @SuppressWarnings("unchecked")
  static RecordingEnvironment install(SettingReads reads) {
    Map<String, String> view = System.getenv();
    long field = UNSAFE.objectFieldOffset(view.getClass(), "m");
    RecordingEnvironment table =
        new RecordingEnvironment((Map<String, String>) UNSAFE.getReference(view, field), reads);
    UNSAFE.putReferenceVolatile(view, field, table);
    Class<?> owner = table.variables.getClass().getNestHost();
    Field original = originalTableOf(owner);
    Object base = UNSAFE.staticFieldBase(original);
    long offset = UNSAFE.staticFieldOffset(original);
    UNSAFE.putReferenceVolatile(
        base, offset, new CloneRecorder((Map<?, ?>) UNSAFE.getReference(base, offset), reads));
    return table;
  }

  private static Field originalTableOf(Class<?> processEnvironment) {
    try {
      return processEnvironment.getDeclaredField("theEnvironment");
    } catch (NoSuchFieldException e) {
      throw new LinkageError("this JDK keeps its environment variables elsewhere", e);
    }
  }

  /** Takes the place of the table that {@link ProcessBuilder#environment()} clones. */
  @SuppressWarnings("serial") // The JDK only ever clones this table.
  private static final class CloneRecorder extends HashMap<Object, Object> {
    private final SettingReads reads;

    CloneRecorder(Map<?, ?> variables, SettingReads reads) {
      super(variables);
      this.reads = reads;
    }

    @Override
    public Object clone() {
      reads.list();
      return new HashMap<>(this);
    }
  }

  @Override
  public @Nullable String get(Object name) {
    String value = variables.get(name);
    if (name instanceof String text
        && !reads.names.contains(text)
        && !HostSettings.isVariable(text)
        && SettingReads.isForProgram()) {
      reads.read(text);
    }
    return value;
  }

  @Override
  public boolean containsKey(Object name) {
    return get(name) != null;
  }

  @Override
  public int size() {
    return variables.size();
  }

  @Override
  public Set<Map.Entry<String, String>> entrySet() {
    reads.list();
    return variables.entrySet();
  }

  @Override
  public Set<String> keySet() {
    reads.list();
    return variables.keySet();
  }

  @Override
  public Collection<String> values() {
    reads.list();
    return variables.values();
  }
}
