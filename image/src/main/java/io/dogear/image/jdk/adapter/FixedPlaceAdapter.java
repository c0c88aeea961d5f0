package io.dogear.image.jdk.adapter;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.adapter.StaticPlace.Step;
import io.dogear.image.jdk.type.ClassOrigin;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Saves an object that every JVM has in the same {@link StaticPlace} as that place: a constant, a
 * final field of a constant, or an entry in a constant table.
 */
final class FixedPlaceAdapter extends Adapter {
  /** A public constant is the likeliest to be there after an update of the JDK. */
  private static final Comparator<StaticPlace> BEST_FIRST =
      Comparator.comparing(StaticPlace::step)
          .thenComparing(place -> !Modifier.isPublic(place.field().getModifiers()))
          .thenComparing(StaticPlace::fieldName);

  private final StaticReferences references;

  FixedPlaceAdapter(StaticReferences references) {
    super("jdk-fixed-place/1");
    this.references = references;
  }

  @Override
  public boolean handles(Class<?> type) {
    return StaticReferences.mayHavePlaces(type);
  }

  @Override
  public boolean takes(Object object) {
    return placeOf(object) != null;
  }

  private @Nullable StaticPlace placeOf(Object object) {
    List<StaticPlace> places = references.placesOf(object);
    return places.isEmpty()
        ? null
        : places.stream().filter(StaticPlace::isFixed).min(BEST_FIRST).orElse(null);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    StaticPlace place = requireNonNull(placeOf(object));
    out.writeReference(place.field().getDeclaringClass(), "class");
    out.writeString(place.field().getName());
    out.writeString(place.step().name());
    out.writeString(String.valueOf(place.key()));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Class<?> owner = in.read(Class.class);
    String field = in.readString();
    Step step = Step.valueOf(in.readString());
    String key = in.readString();
    if (!ClassOrigin.isJdk(owner)) {
      throw in.malformed(owner.getName() + " is not a class of the JDK");
    }
    Object found = find(owner, field, step, key);
    if (found == null || found.getClass() != type) {
      throw new RestartRefusedException(
          "the checkpoint needs the %s in %s.%s, which this JVM lacks; resume with the JDK and the JVM options that wrote it"
              .formatted(type.getName(), owner.getName(), field));
    }
    return found;
  }

  private static @Nullable Object find(Class<?> owner, String field, Step step, String key) {
    try {
      Object root = JdkInternals.get(owner, field);
      if (root == null || step == Step.NONE) {
        return root;
      } else if (step == Step.FIELD) {
        return JdkInternals.get(root, key);
      }
      if (root instanceof Object[] elements) {
        return elements[Integer.parseInt(key)];
      }
      return root instanceof List<?> list
          ? list.get(Integer.parseInt(key))
          : ((Map<?, ?>) root).get(key);
    } catch (NoSuchFieldError | IndexOutOfBoundsException e) {
      return null;
    }
  }
}
