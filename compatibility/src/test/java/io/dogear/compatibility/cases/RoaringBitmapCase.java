package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

@Library(
    name = "RoaringBitmap",
    use = "Compressed bitmaps, with a live iterator",
    jars = "RoaringBitmap")
public final class RoaringBitmapCase implements SteppedUse {

  private final RoaringBitmap visited = new RoaringBitmap();
  private final PeekableIntIterator walk =
      RoaringBitmap.bitmapOf(3, 70_000, 90_000, 1 << 20, 1 << 25, 1 << 30).getIntIterator();

  @Override
  public Object step(int step) {
    long start = walk.next();
    visited.add(start, start + 50_000);
    visited.runOptimize();
    return List.of(visited.getCardinality(), visited.serializedSizeInBytes());
  }
}
