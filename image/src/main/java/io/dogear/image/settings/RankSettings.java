package io.dogear.image.settings;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.Singleton;
import io.dogear.image.adapter.SingletonAdapter;
import io.dogear.image.change.Migration;
import io.dogear.image.jdk.statics.SettingTables;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramHost;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Records the settings that a rank's JVM started with, and which of them the program reads. */
public final class RankSettings {
  /** Set where Dogear has put the locale C.UTF-8 in place of C. */
  private static final String REPLACED_C_LOCALE = "DOGEAR_C_LOCALE";

  private static final String COUNTRY = "user.country";

  /** The parts of a locale. One that the locale lacks is carried over as an empty property. */
  private static final List<String> LOCALE =
      List.of("user.language", "user.script", COUNTRY, "user.variant");

  private static final List<String> ENCODINGS =
      List.of("file.encoding", "stdin.encoding", "stdout.encoding", "stderr.encoding");
  private static final String TIME_ZONE = "user.timezone";

  /** What the JVM has read before the program starts, or takes from the host. */
  private final Map<String, String> regional = new HashMap<>();

  private final SettingReads propertyReads = new SettingReads();
  private final SettingReads variableReads = new SettingReads();
  private final String nameEncoding = System.getProperty(JvmOptions.NAME_ENCODING);
  private final ProgramHost host;
  private final RecordingProperties propertyTable;
  private final RecordingEnvironment environment;
  private final Map<String, Long> digests = new HashMap<>();
  private final long salt = ThreadLocalRandom.current().nextLong();

  /** Null if the supervisor has started this rank itself, with its own environment. */
  private final @Nullable String supervisorDigests =
      System.getProperty(SupervisorEnvironment.FILE_PROPERTY);

  private @Nullable Set<String> ownVariables;
  private @Nullable JvmOptions options;

  /** Starts to record. No class of the program may have run. */
  public RankSettings(ProgramHost host) {
    this.host = host;
    Properties system = System.getProperties();
    if (System.getenv(REPLACED_C_LOCALE) != null
        && !system.containsKey(COUNTRY)
        && Locale.getDefault().equals(Locale.ENGLISH)) {
      // A JVM takes the C locale for American English, and C.UTF-8 for English of no country.
      system.setProperty(COUNTRY, Locale.US.getCountry());
      Locale.setDefault(Locale.US);
    }
    for (String part : LOCALE) {
      regional.put(part, "");
      system.remove(part, "");
      keep(part);
      keep(part.concat(".display"));
      keep(part.concat(".format"));
    }
    for (String encoding : ENCODINGS) {
      keep(encoding);
    }
    keep("line.separator");
    keep(TIME_ZONE);
    propertyTable = RecordingProperties.install(propertyReads);
    environment = RecordingEnvironment.install(variableReads);
  }

  private void keep(String property) {
    String value = System.getProperty(property);
    if (value != null) {
      regional.put(property, value);
    }
  }

  /**
   * Saves the JVM's tables of settings by name. A program that holds {@code System.getenv()} gets
   * the new JVM's map, and its checkpoint holds no value that the program did not ask for.
   */
  public Adapter adapter() {
    return new SingletonAdapter(
        "jvm-settings/1",
        List.of(
            new Singleton("environment", System.getenv().getClass().getName(), System::getenv),
            new Singleton("properties", RecordingProperties.class.getName(), () -> propertyTable)));
  }

  public synchronized void save(PartSink parts) {
    NavigableSet<String> properties = new TreeSet<>(propertyReads.names);
    JvmOptions started = options();
    properties.addAll(regional.keySet());
    properties.removeIf(HostSettings::isProperty);
    boolean listed = variableReads.listed;
    NavigableSet<String> read = new TreeSet<>(variableReads.names);
    NavigableMap<String, Long> values = new TreeMap<>();
    for (String name : listed ? environment.variables.keySet() : read) {
      String value = environment.variables.get(name);
      if (value != null && !HostSettings.isVariable(name)) {
        values.put(name, digests.computeIfAbsent(name, _ -> SavedEnvironment.digest(salt, value)));
      }
    }
    NavigableSet<String> own = new TreeSet<>(ownVariables());
    own.removeIf(name -> !listed && !read.contains(name));
    new SavedSettings(
            supervisorDigests == null,
            nameEncoding,
            started,
            properties,
            propertyReads.listed,
            new SavedEnvironment(salt, read, listed, values, own))
        .write(parts);
  }

  /**
   * Goes on recording where a saved rank left off.
   *
   * @throws RestartRefusedException if this rank's own environment differs in what the program has
   *     read
   */
  public void restore(PartSource parts, Program program) {
    Set<String> accepted = Migration.ofThisRank().settings();
    SavedSettings saved = SavedSettings.read(parts);
    if (saved != null) {
      saved.requireNameEncoding(nameEncoding);
      saved.variables().forRank(accepted).requireSame(environment.variables, program);
      undoChangesToReadProperties(saved, accepted);
      propertyReads.names.addAll(saved.propertiesRead());
      propertyReads.listed |= saved.propertiesListed();
      variableReads.names.addAll(saved.variables().read());
      variableReads.listed |= saved.variables().listed();
    }
  }

  /**
   * The supervisor passes on the options of rank 0, and can't see what another host's environment
   * adds to them. So each rank puts back the properties that it has read itself.
   */
  private void undoChangesToReadProperties(SavedSettings saved, Set<String> accepted) {
    Map<String, String> then = saved.options().properties();
    Map<String, String> now = options().properties();
    Set<String> names = new HashSet<>(then.keySet());
    names.addAll(now.keySet());
    for (String name : names) {
      String value = then.get(name);
      if (saved.hasRead(name)
          && !accepted.contains("-D".concat(name))
          && !regional.containsKey(name)
          && !Objects.equals(value, now.get(name))) {
        if (value == null) {
          now.remove(name);
          System.clearProperty(name);
        } else {
          now.put(name, value);
          System.setProperty(name, value);
        }
      }
    }
  }

  private Set<String> ownVariables() {
    if (ownVariables == null) {
      ownVariables =
          supervisorDigests == null
              ? Set.of()
              : SupervisorEnvironment.differences(supervisorDigests, environment.variables);
    }
    return ownVariables;
  }

  private JvmOptions options() {
    if (options == null) {
      if (!regional.containsKey(TIME_ZONE)) {
        regional.put(TIME_ZONE, SettingTables.hostTimeZone());
      }
      options = JvmOptions.ofThisJvm(host.jvmFlags());
      regional.forEach(options.properties()::putIfAbsent);
    }
    return options;
  }
}
