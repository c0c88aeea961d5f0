package io.dogear.datatype;

import io.dogear.datatype.plan.PlanVisitor;
import java.util.Arrays;

/** Draws one item of a type, a letter for each byte of data and a dot for each byte of gap. */
final class LayoutDiagram extends PlanVisitor {
  /** Entries that are packed later than this are not drawn, so any type is drawn at once. */
  private static final long WALKED_BYTES = 1 << 20;

  private final TypeSignature signature;
  private final char[] cells;
  private long packed;

  private LayoutDiagram(TypeSignature signature, int width) {
    this.signature = signature;
    cells = new char[width];
    Arrays.fill(cells, '.');
  }

  static String of(TypeMap type, int maxChars) {
    TypeBounds bounds = type.bounds;
    long low = bounds.lowerBound;
    long high = bounds.upperBound;
    if (type.size() > 0) {
      low = Math.min(low, bounds.trueLowerBound());
      high = Math.max(high, bounds.trueUpperBound());
    }
    int width = Math.clamp(high - low, 0, Math.max(0, maxChars));
    var picture = new LayoutDiagram(type.signature, width);
    if (type.size() > 0) {
      bounds.plan.walk(picture, bounds.start - low, 0, Math.min(type.size(), WALKED_BYTES));
    }
    if (width > 0 && width < high - low) {
      picture.cells[width - 1] = '>';
    }
    return new String(picture.cells);
  }

  @Override
  public void run(long at, long bytes) {
    for (long i = 0; i < bytes && at + i < cells.length; i++) {
      cells[(int) (at + i)] = signature.primitiveAt(packed + i).letter;
    }
    packed += bytes;
  }
}
