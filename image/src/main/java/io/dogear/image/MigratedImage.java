package io.dogear.image;

import static io.dogear.image.loader.BuildMapping.GONE;

import io.dogear.base.record.*;
import io.dogear.image.change.FrameMove;
import io.dogear.image.change.Migration;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.SavedStack;
import io.dogear.image.threads.SavedThreads;
import java.util.*;

/** Presents an image of an older build in terms of the program that is to resume it. */
final class MigratedImage {
  private final ImageHeader saved;
  private final Migration migration;
  private final ProgramLoader loader;

  /** Has the loader's heap reader use the migration's names. */
  MigratedImage(ImageHeader saved, Migration migration, ProgramLoader loader) {
    this.saved = saved;
    this.migration = migration;
    this.loader = loader;
    migration.names().install(loader);
  }

  /**
   * The header as the new build would have written it. Its stacks move their values as they load.
   */
  ImageHeader header() {
    Map<String, Long> fingerprints = new LinkedHashMap<>();
    saved
        .fingerprints()
        .forEach(
            (name, then) -> {
              Migration.ClassMove move = migration.classes().get(name);
              fingerprints.put(renamed(name), move == null ? then : move.fingerprint());
            });
    fingerprints.keySet().removeIf(name -> name.endsWith(GONE));
    return new ImageHeader(
        saved.version(),
        saved.release(),
        saved.mainClass(),
        fingerprints,
        initialised(),
        new SavedThreads(
            saved.threads().stacks().stream().map(this::moved).toList(),
            saved.threads().mainIndex()),
        saved.jdkMethods(),
        saved.heap());
  }

  private String renamed(String className) {
    return migration.names().className(className);
  }

  private SavedStack moved(SavedStack stack) {
    List<PendingCall> calls = new ArrayList<>();
    Map<Integer, Map<Integer, Integer>> positions = new HashMap<>();
    for (PendingCall call : stack.calls()) {
      FrameMove move = migration.frames().get(call.site());
      if (move != null) {
        positions.put(calls.size(), move.positions());
      }
      calls.add(move == null ? call : new PendingCall(move.site(), call.relays()));
    }
    return new SavedStack(calls, stack.slots(), positions);
  }

  /**
   * A class that has gained an initialiser counts as initialised if the restore would otherwise run
   * that initialiser, at a time when the other classes lack their statics.
   */
  private List<String> initialised() {
    Set<String> names = new LinkedHashSet<>();
    saved.initialised().forEach(name -> names.add(renamed(name)));
    if (migration.classes().values().stream().anyMatch(Migration.ClassMove::gainsState)) {
      Set<String> restored = new HashSet<>(saved.initialised());
      restored.addAll(
          saved.heap() == null ? saved.fingerprints().keySet() : saved.heap().classes());
      saved.sites().forEach(site -> restored.add(site.className()));
      Set<String> withSuperclasses = new HashSet<>();
      for (String name : restored) {
        String type = renamed(name).replace('.', '/');
        while (type != null && withSuperclasses.add(type.replace('/', '.'))) {
          type = loader.superclassOf(type);
        }
      }
      migration
          .classes()
          .forEach(
              (name, move) -> {
                if (move.gainsState() && withSuperclasses.contains(renamed(name))) {
                  names.add(renamed(name));
                }
              });
    }
    return names.stream().filter(name -> !name.endsWith(GONE)).toList();
  }

  /** A blank record that loads the saved statics by their names. */
  Stateful statics(UsedClasses classes, List<String> initialised) {
    Map<String, StaticFields> fields = new LinkedHashMap<>();
    List<StaticFields> all = classes.staticsOf(initialised).classes();
    initialised.forEach(name -> fields.put(name, all.get(fields.size())));
    return new Stateful() {
      @Override
      public String recordKind() {
        return SavedStatics.KIND;
      }

      @Override
      public void saveRecord(RecordWriter out) {
        throw new UnsupportedOperationException("a migration only reads");
      }

      @Override
      public void loadRecord(RecordReader in) {
        for (String name : saved.initialised()) {
          StaticFields target = fields.get(renamed(name));
          Migration.ClassMove move = migration.classes().get(name);
          if (move == null) {
            Objects.requireNonNull(target).load(in);
          } else {
            StaticFields.load(in, move.statics(), target);
          }
        }
        Set<String> gained = new HashSet<>(fields.keySet());
        saved.initialised().forEach(name -> gained.remove(renamed(name)));
        gained.forEach(name -> StaticFields.load(in, List.of(), fields.get(name)));
        if (migration.settings().contains(Migration.ASSERTIONS)) {
          fields.values().forEach(StaticFields::applyAssertionOptions);
        }
      }
    };
  }
}
