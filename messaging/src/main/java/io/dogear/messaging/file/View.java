package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.plan.PlanVisitor;
import io.dogear.datatype.plan.TypePlans;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.ContextHash;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file that one rank sees: copies of the file type, one extent apart, from the
 * displacement on.
 *
 * <p>In this package an <em>offset</em> counts the bytes of the file, and a <em>position</em>
 * counts only the bytes that a view shows.
 *
 * @param portable whether the representation is {@code external32}, and not {@code native}
 */
public record View(long displacement, TypeMap etype, TypeMap fileType, boolean portable) {
  /** The view of a file that has just been opened. */
  static final View BYTES =
      new View(0, TypeMap.of(Primitive.BYTE), TypeMap.of(Primitive.BYTE), false);

  /** The value of {@code MPI.DISPLACEMENT_CURRENT}. */
  static final long AT_SHARED_POINTER = -54278278;

  /** Keeps every sum of a few offsets and positions within a {@code long}. */
  private static final long MAX_OFFSET = 1L << 60;

  /** Checks the arguments of {@code setView}. */
  public static View of(
      long displacement, TypeMap etype, TypeMap fileType, @Nullable String representation) {
    boolean portable = "external32".equalsIgnoreCase(representation);
    if (!portable
        && !"native".equalsIgnoreCase(representation)
        && !"internal".equalsIgnoreCase(representation)) {
      throw new MpiErrorException(
          ErrorClass.UNSUPPORTED_DATAREP,
          "there is no data representation \"%s\"; use \"native\" or \"external32\""
              .formatted(representation));
    } else if (displacement != AT_SHARED_POINTER
        && (displacement < 0 || displacement > MAX_OFFSET)) {
      throw new MpiErrorException(
          ErrorClass.ARG, "the displacement " + displacement + " is not an offset in a file");
    }
    requirePrimitives(etype);
    requirePrimitives(fileType);
    if (etype.size() == 0) {
      throw new MpiErrorException(ErrorClass.TYPE, "the elementary type holds no data: " + etype);
    } else if (fileType.size() % etype.size() != 0) {
      throw new MpiErrorException(
          ErrorClass.ARG,
          "the file type's %d bytes are not a whole number of the elementary type's %d bytes"
              .formatted(fileType.size(), etype.size()));
    } else if (fileType.size() > 0 && fileType.extent() <= 0) {
      throw new MpiErrorException(
          ErrorClass.TYPE, "the file type's extent must be positive, but is " + fileType.extent());
    } else if (fileType.size() > 0 && fileType.trueLowerBound() < -Math.max(displacement, 0)) {
      throw new MpiErrorException(
          ErrorClass.TYPE, "the file type reaches back before the start of the file: " + fileType);
    }
    return new View(displacement, etype, fileType, portable);
  }

  static void requirePrimitives(TypeMap type) {
    if (type.holdsObjects()) {
      throw new MpiErrorException(
          ErrorClass.TYPE,
          "a file can't hold MPI.OBJECT; serialise the objects, and write their bytes");
    }
  }

  /** The name of the data representation. */
  public String representation() {
    return portable ? "external32" : "native";
  }

  View at(long newDisplacement) {
    return new View(newDisplacement, etype, fileType, portable);
  }

  /** Whether the view shows no byte, as that of a rank with no share of an array does. */
  boolean isEmpty() {
    return fileType.size() == 0;
  }

  /** The position that lies a number of elementary types from another position. */
  long move(long position, long etypes) {
    if (Math.abs((double) etypes * etype.size()) > MAX_OFFSET) {
      throw beyondAnyFile();
    }
    long moved = position + etypes * etype.size();
    if (moved < 0) {
      throw new MpiErrorException(
          ErrorClass.ARG, "the offset " + etypes + " leads to before the start of the view");
    }
    requireReachable(moved);
    return moved;
  }

  /** Refuses a position whose offset could overflow. */
  void requireReachable(long position) {
    double tiles = isEmpty() ? 0 : Math.floor((double) position / fileType.size());
    double end = (double) fileType.trueLowerBound() + fileType.trueExtent();
    if (position > MAX_OFFSET || displacement + tiles * fileType.extent() + end > MAX_OFFSET) {
      throw beyondAnyFile();
    }
  }

  private static MpiErrorException beyondAnyFile() {
    return new MpiErrorException(ErrorClass.ARG, "the offset lies beyond the end of any file");
  }

  /**
   * Shows a visitor where the bytes between two positions lie.
   *
   * @param shift is added to each offset
   */
  void walk(PlanVisitor visitor, long shift, long from, long to) {
    if (from < to) {
      TypePlans plans = TypePlans.of(fileType);
      plans.many().walk(visitor, shift + displacement + plans.start(), from, to - from);
    }
  }

  long offsetOf(long position) {
    return isEmpty() ? displacement : Footprint.of(this, position, position + 1).first();
  }

  /**
   * The first position in a range that lies at or after an offset, or else the end of the range.
   * The range's offsets must ascend.
   */
  long positionAt(long offset, long from, long to) {
    long low = from;
    long high = to;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (offsetOf(middle) < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The position of the first elementary type that begins at or after the end of a file. */
  long endOf(long fileSize) {
    if (isEmpty()) {
      return 0;
    }
    long reach = Math.max(0, fileSize - displacement - fileType.trueLowerBound());
    long tiles = Math.min(Math.ceilDiv(reach, fileType.extent()), MAX_OFFSET / fileType.size());
    long position = positionAt(fileSize, 0, tiles * fileType.size());
    return Math.ceilDiv(position, etype.size()) * etype.size();
  }

  /** A hash that is equal in every run for views that were made by the same calls. */
  long identity() {
    long hash = ContextHash.mix(displacement, portable ? 1 : 0);
    return mix(mix(hash, etype.toBytes()), fileType.toBytes());
  }

  static long mix(long hash, byte[] bytes) {
    long mixed = ContextHash.mix(hash, bytes.length);
    for (byte each : bytes) {
      mixed = ContextHash.mix(mixed, each);
    }
    return mixed;
  }

  void save(RecordWriter out) {
    out.writeLong(displacement);
    out.writeReference(etype, "elementary type");
    out.writeReference(fileType, "file type");
    out.writeBoolean(portable);
  }

  static View load(RecordReader in) {
    return new View(
        in.readLong(), in.read(TypeMap.class), in.read(TypeMap.class), in.readBoolean());
  }
}
