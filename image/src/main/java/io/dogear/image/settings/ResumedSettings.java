package io.dogear.image.settings;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.loader.Program;
import io.dogear.store.part.PartSource;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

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

  /** Refuses a change to anything that the program has read. */
  public void requireSame(Program program) {
    List<String> changed = changedOptions(ignored(program));
    if (!changed.isEmpty()) {
      throw new RestartRefusedException(
          "the program has read JVM options that are not as they were at the checkpoint: "
              + String.join(", ", changed)
              + ". Leave them out of -J and JAVA_TOOL_OPTIONS to resume with the old settings, or"
              + " start again with --fresh");
    }
    ranks.forEach(rank -> rank.variables().requireSame(environment, program));
  }

  /** A clause for each change to something that the program has read. */
  public List<String> changes(Program program) {
    NavigableSet<String> changes = new TreeSet<>(changedOptions(List.of()));
    ranks.forEach(rank -> changes.addAll(rank.variables().differences(environment, program)));
    return List.copyOf(changes);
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

  private List<String> changedOptions(List<String> ignored) {
    List<String> changed = new ArrayList<>();
    now.properties()
        .forEach(
            (name, value) -> {
              String old = then.properties().get(name);
              if (!Objects.equals(old, value)
                  && !ignored.contains(name)
                  && ranks.stream().anyMatch(rank -> rank.hasRead(name))) {
                changed.add("-D" + name + (old == null ? " was not set" : " has changed"));
              }
            });
    if (!now.assertions().isEmpty() && !now.assertions().equals(then.assertions())) {
      changed.add(
          "the assertion options were [%s] and are [%s]"
              .formatted(String.join(" ", then.assertions()), String.join(" ", now.assertions())));
    }
    return changed;
  }
}
