package io.dogear.image.adapter;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Saves each of some {@link Singleton}s as its name. */
public final class SingletonAdapter extends Adapter {

  private final List<Singleton> singletons;

  /** Saves these objects in records of this kind. */
  public SingletonAdapter(String kind, List<Singleton> singletons) {
    super(kind);

    this.singletons = singletons;
  }

  @Override
  public boolean handles(Class<?> type) {
    return singletons.stream().anyMatch(singleton -> singleton.className().equals(type.getName()));
  }

  @Override
  public boolean takes(Object object) {
    return find(object) != null;
  }

  @SuppressWarnings("ReferenceEquality") // An equal object is not the JVM's own.
  private @Nullable Singleton find(Object object) {
    for (Singleton singleton : singletons) {
      if (singleton.className().equals(object.getClass().getName())
          && singleton.instance().get() == object) {
        return singleton;
      }
    }
    return null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(Objects.requireNonNull(find(object)).name());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String name = in.readString();
    return singletons.stream()
        .filter(singleton -> singleton.name().equals(name))
        .findAny()
        .orElseThrow(() -> in.malformed("a JVM has no '" + name + "'"))
        .instance()
        .get();
  }
}
