package io.dogear.image.jdk.statics;

import io.dogear.base.failure.Obstacles;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.OptionalRoot;
import io.dogear.image.jdk.threads.Cleanups;
import io.dogear.image.jdk.threads.ThreadIds;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The root of the heap that holds the {@link JdkSettings}, and the program's pending clean-ups. */
public final class JdkState implements OptionalRoot {
  private final List<JdkSetting> settings = JdkSettings.of(ClassLoader.getSystemClassLoader());
  private final Map<String, List<@Nullable Object>> loaded = new HashMap<>();
  private final Cleanups cleanups;
  private long nextThreadId;

  /** Saves the clean-ups that the survey of threads has found before each checkpoint. */
  public JdkState(Cleanups cleanups) {
    this.cleanups = cleanups;
  }

  /** The adapters for the objects that the settings hold, for one checkpoint or restore. */
  public List<Adapter> adapters() {
    StandardMBeanAdapter standard = new StandardMBeanAdapter();
    return List.of(
        new ZipFileSystemAdapter(),
        new MBeanServerAdapter(standard),
        standard,
        new PlatformBeanAdapter());
  }

  /** Writes what {@link #beforeRestore} reads. */
  public void save(PartSink parts) {
    SecuritySettings.saveProperties(parts);
  }

  /** Restores what classes of the JDK read while the heap is being restored. */
  public void beforeRestore(PartSource parts) {
    SecuritySettings.restoreProperties(parts);
  }

  @Override
  public String recordKind() {
    return "jdk-state/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    Obstacles obstacles = new Obstacles();
    obstacles.check(MBeanServers::declineListeners);
    out.writeLong(ThreadIds.next());
    Records.writeAll(out, cleanups.cleanables(), "Cleaner.register");
    Records.writeAll(out, cleanups.finalizables(), "an object that awaits finalize()");
    settings.forEach(setting -> obstacles.check(() -> save(setting, out)));
    out.writeString("");
    obstacles.throwIfAny();
  }

  private static void save(JdkSetting setting, RecordWriter out) {
    List<? extends @Nullable Object> values = setting.read();
    if (!values.isEmpty()) {
      out.writeString(setting.name());
      out.writeInt(values.size());
      values.forEach(value -> out.writeReference(value, setting.name()));
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    nextThreadId = in.readLong();
    // Each cleanable registers itself with its cleaner.
    Records.readAll(in, Object.class);
    cleanups.finalizeLater(Records.readAll(in, Object.class));
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      List<@Nullable Object> values = new ArrayList<>();
      for (int left = in.readCount(); left > 0; left--) {
        values.add(in.readReference());
      }
      if (settings.stream().map(JdkSetting::name).noneMatch(name::equals)) {
        throw new RestartRefusedException(
            "the checkpoint holds the setting "
                + name
                + ", which this release of Dogear does not know; resume with the release that"
                + " wrote it");
      }
      loaded.put(name, values);
    }
  }

  /** Installs the settings that have been loaded, which may run the program's code. */
  public void install() {
    for (JdkSetting setting : settings) {
      List<@Nullable Object> values = loaded.remove(setting.name());
      if (values != null) {
        setting.writer().accept(values);
      }
    }
  }

  /** Has the threads that are made from now on go on with the saved JVM's ids. */
  public void continueThreadIds() {
    ThreadIds.continueFrom(nextThreadId);
  }
}
