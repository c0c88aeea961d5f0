package io.dogear.image.loader;

import io.dogear.image.jdk.hotspot.JvmLoaders;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Defines {@link GeneratedClasses} once more for a {@linkplain ProgramLoader#scratchLoader scratch
 * loader}, with a stand-in for each of the program's own loaders. None of the program's code runs.
 */
final class ScratchDefinitions {
  private final ProgramLoader real;
  private final ProgramLoader scratch;
  private final IdentityHashMap<ClassLoader, ClassLoader> standIns = new IdentityHashMap<>();
  private final Map<String, Class<?>> copies = new HashMap<>();

  ScratchDefinitions(ProgramLoader real, ProgramLoader scratch) {
    this.real = real;
    this.scratch = scratch;
    standIns.put(real, scratch);
  }

  /** What stands for a class. That is the class itself, unless it is the program's. */
  Class<?> copyOf(Class<?> type) throws ClassNotFoundException {
    LoadedClass loaded = real.find(type);
    GeneratedClasses.Origin origin = loaded == null ? null : loaded.origin();
    if (loaded == null || origin == null) {
      return loaded == null ? type : scratch.loadClass(type.getName());
    }
    Class<?> copy = copies.get(loaded.key());
    if (copy == null) {
      ClassLoader loader = standIns.computeIfAbsent(type.getClassLoader(), StandIn::new);
      Class<?> host = origin.host() == null ? null : copyOf(origin.host());
      copy =
          scratch
              .generated()
              .defineAgain(
                  loader,
                  new GeneratedClasses.Origin(origin.number(), origin.name(), host, origin.flags()),
                  loaded.original(),
                  null);
      copies.put(loaded.key(), copy);
    }
    return copy;
  }

  /** Gives a copy of each class that a loader has given. */
  private final class StandIn extends ClassLoader {
    private final ClassLoader loader;

    StandIn(ClassLoader loader) {
      super(null);
      this.loader = loader;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> known = JvmLoaders.known(loader, name);
      return known == null ? scratch.loadClass(name) : copyOf(known);
    }
  }
}
