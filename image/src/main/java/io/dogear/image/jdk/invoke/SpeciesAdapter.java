package io.dogear.image.jdk.invoke;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Saves a <i>species</i> of bound method handle by its key. The key spells the types of the bound
 * values, such as {@code LLI}, and the JDK generates a class for each key on first use. The
 * functions that get those values are saved by name too, since the JDK tells them by identity when
 * it adapts a handle.
 */
public final class SpeciesAdapter extends Adapter {
  private static final String BOUND = "java.lang.invoke.BoundMethodHandle";
  private static final String CLASS_PREFIX = BOUND + "$Species_";

  public SpeciesAdapter() {
    super("handle-species/1", BOUND + "$SpeciesData", LambdaFormCode.FORM + "$NamedFunction");
  }

  /** Has the JDK generate the class of this name, if that is the class of a species. */
  public static void generate(String className) {
    if (className.startsWith(CLASS_PREFIX)) {
      Object _ = find(className.substring(CLASS_PREFIX.length()));
    }
  }

  @Override
  public boolean takes(Object object) {
    return isSpecies(object) || getterIndex(object) >= 0;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    boolean isSpecies = isSpecies(object);
    out.writeString(
        isSpecies ? JdkInternals.get(object, "key", String.class) : requireNonNull(keyOf(object)));
    out.writeInt(isSpecies ? -1 : getterIndex(object));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object species = find(in.readString());
    int getter = in.readInt();
    return getter < 0 ? species : getters(species).get(getter);
  }

  private static boolean isSpecies(Object object) {
    return object.getClass().getName().startsWith(BOUND);
  }

  /** The key of the species whose field a function reads, if any. */
  private static @Nullable String keyOf(Object function) {
    String owner =
        FieldOffsets.reference(function, "member") instanceof Member member
            ? member.getDeclaringClass().getName()
            : "";
    return owner.startsWith(CLASS_PREFIX) ? owner.substring(CLASS_PREFIX.length()) : null;
  }

  private static int getterIndex(Object function) {
    String key = keyOf(function);
    return key == null ? -1 : getters(find(key)).indexOf(function);
  }

  private static List<?> getters(Object species) {
    return JdkInternals.get(species, "nominalGetters", List.class);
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
