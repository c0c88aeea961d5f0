package io.dogear.image;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Which of the program's classes the job has used, in this JVM and in those before it. */
final class UsedClasses {
  private final ProgramLoader loader;
  private final Map<String, Long> fingerprints;
  private final Map<String, StaticFields> fields = new ConcurrentHashMap<>();

  UsedClasses(ProgramLoader loader, Map<String, Long> inherited) {
    this.loader = loader;
    this.fingerprints = new ConcurrentHashMap<>(inherited);
  }

  /** Every class that the job has loaded, by name. */
  SortedMap<String, Long> fingerprints() {
    for (LoadedClass loaded : loader.classes()) {
      fingerprints.computeIfAbsent(loaded.type().getName(), _ -> loaded.original().fingerprint());
    }
    return new TreeMap<>(fingerprints);
  }

  /**
   * The initialised classes that have static fields or an initialiser, in the order of their names.
   */
  List<String> initialised() {
    loader.unknownClassesOf(loader).forEach(UsedClasses::requireStateless);
    List<String> names = new ArrayList<>();
    for (LoadedClass loaded : loader.classes()) {
      if (JvmClasses.isInitialised(loaded.type()) && !fieldsOf(loaded).isStateless()) {
        names.add(loaded.type().getName());
      }
    }
    names.sort(null);
    return names;
  }

  /** A program may define such a class again after a restart, and would find its statics reset. */
  private static void requireStateless(Class<?> generated) {
    if (!JvmClasses.isInitialised(generated)) {
      return;
    }
    for (Field field : generated.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())) {
        throw new CheckpointDeclinedException(
            "can't save the static field "
                + field.getName()
                + " of "
                + generated.getName()
                + ", a class that native code defined; put it on the class path");
      }
    }
  }

  /** The static fields of these classes, which are loaded if need be, but not initialised. */
  SavedStatics staticsOf(List<String> classNames) {
    List<StaticFields> classes = new ArrayList<>();
    for (String name : classNames) {
      try {
        classes.add(fieldsOf(requireNonNull(loader.find(Class.forName(name, false, loader)))));
      } catch (ClassNotFoundException e) {
        throw new RestartRefusedException(
            "class " + name + " has left the class path: put it back");
      }
    }
    return new SavedStatics(classes);
  }

  /** Reads the class files that have loaded, so that a capture need not. */
  void warmUp() {
    var _ = fingerprints();
    var _ = staticsOf(initialised());
  }

  private StaticFields fieldsOf(LoadedClass loaded) {
    return fields.computeIfAbsent(loaded.type().getName(), _ -> new StaticFields(loaded));
  }
}
