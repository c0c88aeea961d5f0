package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.JdkConstants;
import java.lang.reflect.Field;

/**
 * Saves the Vector API's species, vectors, masks and shuffles of the shape {@code S_Max_BIT}. Their
 * length is the processor's, so a restart on a processor with another length is refused.
 */
final class WidestVectorAdapter extends Adapter {
  private static final String PACKAGE = "jdk.incubator.vector";

  WidestVectorAdapter() {
    super("widest-vector/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return type.getPackageName().equals(PACKAGE)
        && !type.isArray()
        && (isSpecies(type) || type.getNestHost().getName().endsWith("MaxVector"));
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    return isSpecies(object.getClass())
        ? JdkInternals.get(object, "vectorShape") == widestShape()
        : JdkConstants.of(object.getClass()).holder(object) == null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeInt(widestBits());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int bits = in.readInt();
    if (bits != widestBits()) {
      throw new RestartRefusedException(
          "the program holds vectors of the widest shape, which had %d bits and now has %d; resume on the same kind of processor, or give -J-XX:MaxVectorSize=%d on a wider one"
              .formatted(bits, widestBits(), bits / Byte.SIZE));
    }
    return isSpecies(type)
        ? JdkInternals.get(type.getNestHost(), "SPECIES_MAX", Object.class)
        : JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !isSpecies(field.getDeclaringClass());
  }

  private static boolean isSpecies(Class<?> type) {
    return type.getName().endsWith("Species");
  }

  private static Object widestShape() {
    return JdkInternals.get(JdkInternals.type(PACKAGE + ".VectorShape"), "S_Max_BIT", Object.class);
  }

  private static int widestBits() {
    return JdkInternals.get(widestShape(), "vectorBitSize", Integer.class);
  }
}
