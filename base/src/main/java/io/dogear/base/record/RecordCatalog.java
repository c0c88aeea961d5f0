package io.dogear.base.record;

import org.jspecify.annotations.Nullable;

/** Makes one package's blank {@link Stateful} objects. Found by {@link java.util.ServiceLoader}. */
public interface RecordCatalog {
  /**
   * The object to load a record of this kind into, or null if the kind is another package's. A kind
   * that stands for a singleton gives that singleton.
   */
  @Nullable Stateful blank(String kind);
}
