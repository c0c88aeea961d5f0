package io.dogear.image.settings;

import io.dogear.image.jdk.statics.SettingTables;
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

  static RecordingEnvironment install(SettingReads reads) {
    RecordingEnvironment table = new RecordingEnvironment(SettingTables.variables(), reads);
    SettingTables.replaceVariables(table, new CloneRecorder(SettingTables.childVariables(), reads));
    return table;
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
