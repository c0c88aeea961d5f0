package io.dogear.image.jdk.adapter;

import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.util.Set;

/** Copies one of the JDK's classes but for some fields, which a restore works out from the rest. */
abstract class RebuildingAdapter extends Adapter {
  private final String className;
  private final Set<String> rebuilt;

  RebuildingAdapter(String kind, String className, String... rebuilt) {
    super(kind);
    this.className = className;
    this.rebuilt = Set.of(rebuilt);
  }

  @Override
  public final boolean handles(Class<?> type) {
    return type.getName().equals(className);
  }

  @Override
  public final boolean copies(Field field) {
    return !rebuilt.contains(field.getName());
  }

  /** Fills the fields that were left out. */
  @Override
  public abstract void restored(Object object);
}
