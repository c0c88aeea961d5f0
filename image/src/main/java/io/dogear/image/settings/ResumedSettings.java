package io.dogear.image.settings;

import io.dogear.image.change.Change;
import io.dogear.image.change.Migration;
import io.dogear.image.loader.Program;
import io.dogear.store.part.PartSource;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Compares the settings in a checkpoint with those of the command that resumes it. A property's
 * value may be a secret, so messages give only its name.
 */
public final class ResumedSettings {
  private static final String TEMPORARY_DIRECTORY = "java.io.tmpdir";

  private final List<SavedSettings> ranks = new ArrayList<>();
  private final Map<String, String> environment;
  private final JvmOptions then;
  private final JvmOptions now;

  /** For a command with these options for the ranks' JVMs, and with this environment. */
  public ResumedSettings(
      List<PartSource> checkpoint, List<String> jvmOptions, Map<String, String> environment) {
    for (PartSource parts : checkpoint) {
      SavedSettings saved = SavedSettings.read(parts);
      if (saved != null) {
        ranks.add(saved);
      }
    }
    this.environment = environment;
    // A cluster's ranks may never see this environment. If they do, what is kept overrides it.
    this.now = JvmOptions.of(jvmOptions, isLocal() ? environment : Map.of());
    this.then = ranks.isEmpty() ? now : ranks.getFirst().options();
  }

  private boolean isLocal() {
    return !ranks.isEmpty() && ranks.getFirst().local();
  }

  /** Refuses a locale in which the job's files would have other names. */
  public void requireNameEncoding() {
    if (isLocal()) {
      ranks.getFirst().requireNameEncoding(System.getProperty(JvmOptions.NAME_ENCODING));
    }
  }

  /**
   * The changes to what the program has read, by the names that a {@link Migration} has for them.
   * The {@link #ignored} properties are among them.
   */
  public NavigableMap<String, Change> changes(Program program) {
    NavigableMap<String, Change> changes = new TreeMap<>();
    now.properties()
        .forEach(
            (name, value) -> {
              String old = then.properties().get(name);
              if (!value.equals(old) && ranks.stream().anyMatch(rank -> rank.hasRead(name))) {
                changes.put("-D" + name, changeOfProperty(name, old != null, value));
              }
            });
    if (!now.assertions().isEmpty() && !now.assertions().equals(then.assertions())) {
      String summary =
          "the assertion options were [%s] and are [%s]"
              .formatted(String.join(" ", then.assertions()), String.join(" ", now.assertions()));
      changes.put(Migration.ASSERTIONS, Change.of(Change.Subject.JVM_OPTION, summary, ""));
    }
    for (SavedSettings rank : ranks) {
      rank.variables()
          .differences(environment, program)
          .forEach(
              (name, summary) ->
                  changes.put(
                      name,
                      change(
                          Change.Subject.VARIABLE, summary, environment.getOrDefault(name, ""))));
    }
    return changes;
  }

  private Change changeOfProperty(String name, boolean wasSet, String value) {
    String summary = "-D" + name + (wasSet ? " has changed" : " was not set");
    Change change = change(Change.Subject.JVM_OPTION, summary, value);
    return isReadByTheJvm(name)
        ? change.withDetail(summary + ", and a job keeps its locale, time zone and charsets", false)
        : change;
  }

  private Change change(Change.Subject subject, String summary, String value) {
    long digest = SavedEnvironment.digest(ranks.getFirst().variables().salt(), value);
    return Change.of(subject, summary, Long.toString(digest))
        .withDetail(
            summary.replace(" was not set", " is new")
                + "; what the program has already read stays as it was",
            true);
  }

  /** The options that the job had and the command leaves off. */
  public JvmOptions kept() {
    NavigableMap<String, String> properties = new TreeMap<>(then.properties());
    properties.keySet().removeAll(now.properties().keySet());
    // It may have belonged to the batch job that has ended.
    String temporary = properties.get(TEMPORARY_DIRECTORY);
    if (temporary != null && !new File(temporary).isDirectory()) {
      properties.remove(TEMPORARY_DIRECTORY);
    }
    return new JvmOptions(properties, now.assertions().isEmpty() ? then.assertions() : List.of());
  }

  /** The kept options that the user once gave, without their values. */
  public List<String> keptNames() {
    JvmOptions kept = kept();
    List<String> names = new ArrayList<>(kept.assertions());
    for (String name : kept.properties().keySet()) {
      if (!isReadByTheJvm(name)) {
        names.add("-D" + name);
      }
    }
    return names;
  }

  /**
   * The new properties that a resumed image goes on without, in place of a refusal. Its program has
   * seen that they were absent only by listing all properties, as Log4j does, and has no use for
   * them by name. Each rank removes them as it starts.
   */
  public List<String> ignored(Program program) {
    return now.properties().keySet().stream()
        .filter(name -> !then.properties().containsKey(name))
        .filter(name -> ranks.stream().anyMatch(rank -> rank.hasRead(name)))
        .filter(name -> ranks.stream().noneMatch(rank -> rank.propertiesRead().contains(name)))
        .filter(name -> !isReadByTheJvm(name) && !program.reachableCode().hasText(name))
        .toList();
  }

  /** The JVM has chosen its locale and charsets before a rank could remove such a property. */
  private static boolean isReadByTheJvm(String name) {
    return name.matches("user\\..*|.*\\.encoding|line\\.separator");
  }
}
