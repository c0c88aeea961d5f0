package io.dogear.image.jdk.invoke;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;

/**
 * Saves a <i>species</i> of bound method handle by its key. The key spells the types of the bound
 * values, such as {@code LLI}, and the JDK generates a class for each key on first use.
 */
public final class SpeciesAdapter extends Adapter {
  private static final String BOUND = "java.lang.invoke.BoundMethodHandle";
  private static final String CLASS_PREFIX = BOUND + "$Species_";

  public SpeciesAdapter() {
    super("handle-species/1", BOUND + "$SpeciesData");
  }

  /** Has the JDK generate the class of this name, if that is the class of a species. */
  public static void generate(String className) {
    if (className.startsWith(CLASS_PREFIX)) {
      Object _ = find(className.substring(CLASS_PREFIX.length()));
    }
  }

  @Override
  public void save(Object species, RecordWriter out) {
    out.writeString(JdkInternals.get(species, "key", String.class));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return find(in.readString());
  }

  private static Object find(String key) {
    Object specializer = JdkInternals.get(JdkInternals.type(BOUND), "SPECIALIZER", Object.class);
    return requireNonNull(
        JdkMethods.call(
            JdkInternals.type("java.lang.invoke.ClassSpecializer"),
            "findSpecies",
            specializer,
            key));
  }
}
