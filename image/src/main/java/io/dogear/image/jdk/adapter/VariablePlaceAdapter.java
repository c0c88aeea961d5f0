package io.dogear.image.jdk.adapter;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.adapter.StaticPlace.Step;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldCopyPolicy;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies an object that the JDK made on demand and keeps in a {@link StaticPlace}, such as a
 * singleton or an entry in a cache. A restore puts the copy in that place, so the JDK goes on
 * handing out the object that the program holds.
 *
 * <p>The JDK often fills several static variables of a class in one go, and tests only one of them.
 * So if the place is a variable, all of that class's variables are saved.
 */
final class VariablePlaceAdapter extends Adapter {
  private final StaticReferences references;
  private final List<SavedPlace> loaded = new ArrayList<>();

  /** What to put in a static variable, or in an array or map that a constant holds. */
  private record SavedPlace(
      Class<?> owner, String field, Step step, @Nullable Object key, @Nullable Object value) {}

  VariablePlaceAdapter(StaticReferences references) {
    super("jdk-variable-place/1");
    this.references = references;
  }

  @Override
  public boolean handles(Class<?> type) {
    return StaticReferences.mayHavePlaces(type) && FieldCopyPolicy.admits(type);
  }

  @Override
  public boolean takes(Object object) {
    return !references.placesOf(object).isEmpty();
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    if (!handles(type)) {
      throw in.malformed("a " + type.getName() + " can't be copied");
    }
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    List<SavedPlace> saved = new ArrayList<>();
    for (StaticPlace place : references.placesOf(object)) {
      Class<?> owner = place.field().getDeclaringClass();
      if (place.step() == Step.UNKNOWN
          || (place.step() == Step.NONE && !FieldCopyPolicy.admits(owner))) {
        throw new CheckpointDeclinedException(
            "an object that the JDK has registered in %s (%s); fetch the object anew each time that you need it"
                .formatted(place.fieldName(), object.getClass().getName()));
      } else if (place.step() == Step.NONE) {
        addVariables(owner, saved);
      } else if (place.step() == Step.AS_KEY) {
        saved.add(new SavedPlace(owner, place.field().getName(), Step.KEY, object, place.key()));
      } else {
        saved.add(
            new SavedPlace(owner, place.field().getName(), place.step(), place.key(), object));
      }
    }
    out.writeInt(saved.size());
    for (SavedPlace place : saved) {
      String role = place.owner().getName() + "." + place.field();
      out.writeReference(place.owner(), "class");
      out.writeString(place.field());
      out.writeString(place.step().name());
      out.writeReference(place.key(), role);
      out.writeReference(place.value(), role);
    }
  }

  private static void addVariables(Class<?> owner, List<SavedPlace> saved) {
    for (Field field : owner.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())) {
        Object value = JdkInternals.get(owner, field.getName());
        saved.add(new SavedPlace(owner, field.getName(), Step.NONE, null, value));
      }
    }
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    for (int left = in.readCount(); left > 0; left--) {
      Class<?> owner = in.read(Class.class);
      if (!ClassOrigin.isJdk(owner)) {
        throw in.malformed(owner.getName() + " is not a class of the JDK");
      }
      String field = in.readString();
      Step step = Step.valueOf(in.readString());
      loaded.add(new SavedPlace(owner, field, step, in.readReference(), in.readReference()));
    }
  }

  /** Fills the places of all objects when the first is restored. */
  @Override
  public void restored(Object object) {
    try {
      loaded.forEach(VariablePlaceAdapter::fill);
      loaded.clear();
    } catch (NoSuchFieldError e) {
      throw new RestartRefusedException(
          "the checkpoint needs " + e.getMessage() + "; resume with the JDK that wrote it");
    }
  }

  private static void fill(SavedPlace place) {
    if (place.step() == Step.NONE) {
      JdkInternals.set(place.owner(), place.field(), place.value());
      return;
    }
    Object key = requireNonNull(place.key());
    Object value = requireNonNull(place.value());
    if (place.step() == Step.INDEX) {
      JdkInternals.get(place.owner(), place.field(), Object[].class)[(Integer) key] = value;
    } else {
      JdkInternals.map(place.owner(), place.field()).put(key, value);
    }
  }
}
