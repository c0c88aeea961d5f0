package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/** Makes anew the secure generators that draw on the system, whose output no run can repeat. */
final class SecureRandomAdapter extends Adapter {

  SecureRandomAdapter() {
    super("secure-random/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return type == SecureRandom.class;
  }

  @Override
  public boolean takes(Object object) {
    return ((SecureRandom) object).getAlgorithm().startsWith("NativePRNG");
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(((SecureRandom) object).getAlgorithm());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String algorithm = in.readString();
    try {
      return SecureRandom.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new RestartRefusedException(
          "the checkpoint needs the generator "
              + algorithm
              + "; resume with the JDK that wrote it");
    }
  }
}
