package io.dogear.image.jdk.statics;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.ResourceBundle;

/**
 * The program's entries in the cache of {@code ResourceBundle.getBundle}. A bundle may be a class
 * of the program's, with a constructor that must not run again and fields that have changed.
 */
final class ResourceBundles {
  private ResourceBundles() {}

  static JdkSetting cachedFor(ClassLoader program) {
    Module module = program.getUnnamedModule();
    return new JdkSetting(
        "ResourceBundle.getBundle",
        ResourceBundle.class.getName(),
        _ -> cached(module),
        entries -> {
          for (int i = 0; i < entries.size(); i += 2) {
            cache(requireNonNull(entries.get(i)), requireNonNull(entries.get(i + 1)));
          }
        });
  }

  /** A key and then its bundle, for each entry. */
  private static List<Object> cached(Module module) {
    List<Object> entries = new ArrayList<>();
    JdkInternals.map(ResourceBundle.class, "cacheList")
        .forEach(
            (key, reference) -> {
              Object bundle = ((Reference<?>) reference).get();
              // A bundle without a name stands for one that was not found.
              if (bundle != null
                  && JdkInternals.get(bundle, "name") != null
                  && module.equals(JdkInternals.get(key, "moduleRef", Reference.class).get())
                  && module.equals(JdkInternals.get(key, "callerRef", Reference.class).get())) {
                entries.add(key);
                entries.add(bundle);
              }
            });
    return entries;
  }

  private static void cache(Object key, Object bundle) {
    Object reference =
        JdkInternals.construct(
            JdkInternals.type("java.util.ResourceBundle$BundleReference"),
            bundle,
            JdkInternals.get(ResourceBundle.class, "referenceQueue"),
            key);
    JdkInternals.map(ResourceBundle.class, "cacheList").put(key, reference);
  }
}
