package io.dogear.image.jdk.zip;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Saves a {@code Deflater} or an {@code Inflater} by its fields, and the object in its field {@code
 * zsRef} as a {@link ZlibStream}. The streams around them are plain data.
 */
public final class ZlibAdapter extends Adapter {
  private static final String DEFLATER = "java.util.zip.Deflater";
  private static final String INFLATER = "java.util.zip.Inflater";
  private static final String DEFLATERS_STREAM = DEFLATER + "$DeflaterZStreamRef";
  private static final String INFLATERS_STREAM = INFLATER + "$InflaterZStreamRef";
  private static final String UNKNOWN = "this JDK's zlib is not one whose state Dogear knows";

  /** Some JDKs use the system's library, which may be another implementation, such as zlib-ng. */
  private static final class ThisZlib {
    static final boolean IS_KNOWN = isKnown();

    private static boolean isKnown() {
      try (Deflater deflater = new Deflater();
          Inflater inflater = new Inflater()) {
        return requireNonNull(streamOf(referenceOf(deflater))).hasKnownLayout()
            && requireNonNull(streamOf(referenceOf(inflater))).hasKnownLayout();
      }
    }
  }

  public ZlibAdapter() {
    super("zlib/1", DEFLATER, INFLATER, DEFLATERS_STREAM, INFLATERS_STREAM);
  }

  private static boolean isReference(Class<?> type) {
    return type.getName().equals(DEFLATERS_STREAM) || type.getName().equals(INFLATERS_STREAM);
  }

  private static Object referenceOf(Object owner) {
    return JdkInternals.get(owner, "zsRef", Object.class);
  }

  /** Null once the stream has been ended. */
  private static @Nullable ZlibStream streamOf(Object reference) {
    long address = JdkInternals.get(reference, "address", Long.class);
    if (address == 0) {
      return null;
    }
    return reference.getClass().getName().equals(DEFLATERS_STREAM)
        ? new DeflateStream(address)
        : new InflateStream(address);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    ZlibStream stream = isReference(object.getClass()) ? streamOf(object) : null;
    out.writeBoolean(stream != null);
    if (stream != null) {
      if (!ThisZlib.IS_KNOWN) {
        throw new CheckpointDeclinedException(
            "an open compressed stream, because "
                + UNKNOWN
                + "; use a JDK that brings its own zlib, such as Temurin, or declare the program's state");
      }
      stream.save(out);
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object object = JdkInternals.allocate(type);
    if (in.readBoolean()) {
      if (!ThisZlib.IS_KNOWN) {
        throw new RestartRefusedException(
            "a compressed stream was open at the checkpoint, and "
                + UNKNOWN
                + "; resume on the JDK that took the checkpoint");
      }
      ZlibStream stream =
          type.getName().equals(DEFLATERS_STREAM) ? DeflateStream.open() : InflateStream.open();
      stream.load(in);
      JdkInternals.set(object, "address", stream.address);
    }
    return object;
  }

  @Override
  public boolean copies(Field field) {
    return !isReference(field.getDeclaringClass());
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    if (!isReference(object.getClass())) {
      Object reference = referenceOf(object);
      Cleaner cleaner =
          (Cleaner)
              requireNonNull(JdkMethods.callStatic("jdk.internal.ref.CleanerFactory", "cleaner"));
      JdkInternals.set(reference, "cleanable", cleaner.register(object, (Runnable) reference));
    }
  }
}
