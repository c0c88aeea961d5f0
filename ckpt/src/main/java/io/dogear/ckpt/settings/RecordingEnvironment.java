package io.dogear.ckpt.settings;

import static io.dogear.datatype.Memory.UNSAFE;

import java.util.AbstractMap;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stands between {@link System#getenv()} and the JDK's table of environment variables. */
final class RecordingEnvironment extends AbstractMap<String, String> {
  /** The JDK's table, which Dogear can read unrecorded. */
  final Map<String, String> variables;

  private final Reads reads;

  private RecordingEnvironment(Map<String, String> variables, Reads reads) {
    this.variables = variables;
    this.reads = reads;
  }

  @SuppressWarnings("unchecked")
  static RecordingEnvironment install(Reads reads) {
    Map<String, String> view = System.getenv();
    long field = UNSAFE.objectFieldOffset(view.getClass(), "m");
    RecordingEnvironment table =
        new RecordingEnvironment((Map<String, String>) UNSAFE.getReference(view, field), reads);
    UNSAFE.putReferenceVolatile(view, field, table);
    return table;
  }

  @Override
  public @Nullable String get(Object name) {
    String value = variables.get(name);
    if (name instanceof String text
        && !reads.names.contains(text)
        && !HostSettings.isVariable(text)
        && Reads.isForProgram()) {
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
