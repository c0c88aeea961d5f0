package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;

@Library(
    name = "Agrona",
    jars = "agrona",
    use = "A buffer on raw memory from the JDK's internal `Unsafe`")
public final class AgronaCase implements SteppedUse {
  private final UnsafeBuffer buffer = new UnsafeBuffer(UnsafeApi.allocateMemory(4096), 4096);

  public AgronaCase() {
    buffer.putLong(8, 1);
  }

  @Override
  public Object step(int step) {
    return buffer.getAndAddLong(8, 31 * buffer.getLong(8) + step);
  }

  @Override
  public Object finish() {
    UnsafeApi.freeMemory(buffer.addressOffset());
    return "freed";
  }
}
