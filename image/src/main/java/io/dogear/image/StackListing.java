package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.image.stack.code.FrameLayout;
import io.dogear.image.threads.SavedThreads;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * One saved thread's stack, for people to read. Only reports read it, and no restart does.
 *
 * @param frames the innermost frames, innermost first
 * @param depth how many frames were saved
 */
public record StackListing(String thread, List<Line> frames, int depth) {
  private static final String PART = "image.stacks";
  private static final int LISTED_FRAMES = 64;

  /** Where a frame waits. The line is 0 if the class was compiled without line numbers. */
  public record Line(String method, int line) {}

  /** The threads of an image. An image of the first release lists none. */
  public static List<StackListing> readAll(PartSource parts) {
    if (!parts.has(PART)) {
      return List.of();
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the list of stacks");
    List<Line> lines = new ArrayList<>();
    List<StackListing> stacks =
        in.getList(
            () -> new StackListing(in.getString(), in.getList(() -> line(in, lines)), in.getInt()));
    in.end();
    return stacks;
  }

  private static Line line(Decoder in, List<Line> known) {
    int index = in.getInt();
    if (index == known.size()) {
      known.add(new Line(in.getString(), in.getInt()));
    }
    in.require(index >= 0 && index < known.size(), "a frame has no line");
    return known.get(index);
  }

  static void writeAll(SavedThreads saved, PartSink parts) {
    List<Thread> threads = saved.threads();
    IdentityHashMap<FrameLayout, Integer> known = new IdentityHashMap<>();
    Encoder out = new Encoder().putInt(threads.size());
    for (int i = 0; i < threads.size(); i++) {
      List<FrameLayout> layouts = saved.stacks().get(i).layouts();
      int listed = Math.min(layouts.size(), LISTED_FRAMES);
      out.putString(threads.get(i).getName()).putInt(listed);
      for (int inner = 1; inner <= listed; inner++) {
        FrameLayout layout = layouts.get(layouts.size() - inner);
        Integer index = known.putIfAbsent(layout, known.size());
        if (index != null) {
          out.putInt(index);
        } else {
          out.putInt(known.size() - 1).putString(layout.site().where()).putInt(layout.line());
        }
      }
      out.putInt(layouts.size());
    }
    SmallParts.write(parts, PART, out.toBytes());
  }
}
