package io.dogear.compatibility.cases;

import com.carrotsearch.hppc.IntDoubleHashMap;
import com.carrotsearch.hppc.LongArrayDeque;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;

@Library(name = "HPPC", use = "Primitive maps and deques", jars = "hppc")
public final class HppcCase implements SteppedUse {

  private final IntDoubleHashMap cells = new IntDoubleHashMap();
  private final LongArrayDeque queue = new LongArrayDeque();

  @Override
  public Object step(int step) {
    cells.addTo(step % 4, Math.sqrt(step));
    queue.addFirst(step);
    return List.of(cells.get(1), queue);
  }
}
