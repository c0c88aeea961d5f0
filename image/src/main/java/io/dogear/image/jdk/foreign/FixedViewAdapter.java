package io.dogear.image.jdk.foreign;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.files.jdk.FixedMemory;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.nio.Buffer;

/** Copies the buffers and segments that look at {@link FixedMemory}, with their addresses. */
final class FixedViewAdapter extends Adapter {
  private static final long ADDRESS = FieldOffsets.offset(Buffer.class, "address");

  FixedViewAdapter() {
    super("fixed-view/1", Buffer.class.getName(), "jdk.internal.foreign.NativeMemorySegmentImpl");
  }

  @Override
  public boolean takes(Object view) {
    return FixedMemory.contains(
        view instanceof MemorySegment segment ? segment.address() : UNSAFE.getLong(view, ADDRESS));
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }
}
