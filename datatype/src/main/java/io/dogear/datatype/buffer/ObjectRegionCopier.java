package io.dogear.datatype.buffer;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.objects.InPlaceCopier;
import io.dogear.datatype.objects.ObjectCodec;
import io.dogear.datatype.objects.ObjectCodecException;
import io.dogear.datatype.plan.PlanVisitor;
import io.dogear.datatype.plan.TypePlans;
import org.jspecify.annotations.Nullable;

/** Moves a region of objects: the slots of an array that its type picks, or one lone object. */
final class ObjectRegionCopier extends PlanVisitor {
  private final @Nullable Object[] array;
  private final @Nullable Object[] packed;
  private final boolean packing;
  private int position;

  private ObjectRegionCopier(@Nullable Object[] array, @Nullable Object[] packed, boolean packing) {
    this.array = array;
    this.packed = packed;
    this.packing = packing;
  }

  static long capacity(Object buffer, boolean target) {
    if (buffer instanceof Object[] array) {
      return array.length;
    }
    if (target && InPlaceCopier.isImmutable(buffer)) {
      throw BufferKinds.refusal(
          buffer,
          "is immutable, so it cannot be filled in place; receive into an array of length one");
    }
    return 1;
  }

  static byte[] encode(BufferRegion region) {
    requireObjects(region);
    if (region.packedBytes() > Integer.MAX_VALUE - 8) {
      throw new DatatypeException(Problem.COUNT, region.packedBytes() + " objects are too many");
    }
    @Nullable Object[] objects = new Object[(int) region.packedBytes()];
    Object buffer = region.buffer();
    move(region, buffer instanceof Object[] all ? all : new Object[] {buffer}, objects, true);
    try {
      return ObjectCodec.encode(objects);
    } catch (ObjectCodecException e) {
      throw failed(e);
    }
  }

  static long decode(BufferRegion region, byte[] encoded) {
    requireObjects(region);
    try {
      int count = ObjectCodec.count(encoded);
      if (count > region.packedBytes()) {
        throw region.truncated(count);
      }
      Object buffer = region.buffer();
      if (buffer instanceof Object[] array) {
        @Nullable Object[] objects = ObjectCodec.decode(encoded, null);
        requireStorable(array, objects);
        move(region, array, objects, false);
      } else if (count > 0 && buffer != null) {
        InPlaceCopier.fill(buffer, encoded);
      }
      return count;
    } catch (ObjectCodecException e) {
      throw failed(e);
    }
  }

  private static void requireObjects(BufferRegion region) {
    if (!region.type().holdsObjects() && region.packedBytes() > 0) {
      throw new DatatypeException(
          Problem.TYPE, "the message holds objects, but the datatype is " + region.type());
    }
  }

  private static void requireStorable(Object[] array, @Nullable Object[] objects) {
    Class<?> slot = array.getClass().getComponentType();
    for (Object object : objects) {
      if (object != null && !slot.isInstance(object)) {
        throw BufferKinds.refusal(
            array, "cannot hold the received " + object.getClass().getTypeName());
      }
    }
  }

  private static DatatypeException failed(ObjectCodecException e) {
    return new DatatypeException(Problem.TYPE, String.valueOf(e.getMessage()), e);
  }

  private static void move(
      BufferRegion region, @Nullable Object[] array, @Nullable Object[] packed, boolean packing) {
    ObjectRegionCopier copier = new ObjectRegionCopier(array, packed, packing);
    if (packed.length > 0 && region.type().predefinedId() >= 0) {
      copier.run(region.address(), packed.length);
    } else if (packed.length > 0) {
      TypePlans.of(region.type())
          .plan(region.count())
          .walk(copier, region.address(), 0, packed.length);
    }
  }

  @Override
  public void run(long at, long slots) {
    if (packing) {
      System.arraycopy(array, (int) at, packed, position, (int) slots);
    } else {
      System.arraycopy(packed, position, array, (int) at, (int) slots);
    }
    position += (int) slots;
  }
}
