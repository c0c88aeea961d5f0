package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import java.lang.ref.Reference;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ResourceBundle;

/**
 * The program's entries in the cache of {@code ResourceBundle.getBundle}. A bundle may be a class
 * of the program's, with a constructor that must not run again and fields that have changed.
 */
final class ResourceBundles {
  private ResourceBundles() {}

  static JdkSetting cachedFor(ClassLoader program) {
    Module module = program.getUnnamedModule();
    return JdkSetting.pairs(
        "ResourceBundle.getBundle",
        ResourceBundle.class.getName(),
        () -> cached(module),
        ResourceBundles::cache);
  }

  /** The bundles by their cache keys. */
  private static Map<Object, Object> cached(Module module) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    JdkInternals.map(ResourceBundle.class, "cacheList")
        .forEach(
            (key, reference) -> {
              Object bundle = ((Reference<?>) reference).get();
              // A bundle without a name stands for one that was not found.
              if (bundle != null
                  && JdkInternals.get(bundle, "name") != null
                  && module.equals(JdkInternals.get(key, "moduleRef", Reference.class).get())
                  && module.equals(JdkInternals.get(key, "callerRef", Reference.class).get())) {
                entries.put(key, bundle);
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
