package io.dogear.datatype.plan;

import io.dogear.datatype.jdk.KernelGenerator;
import io.dogear.datatype.jdk.PackKernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A small loop body as a list of machine words, and its kernels once it is hot.
 *
 * <p>All plans with the same words share one {@code LoopBody}, whatever their strides and counts,
 * so a program that makes a new type for every message still gets a kernel. Threads race on the
 * counter and the kernels, which at worst generates one twice.
 */
final class LoopBody {
  /** A longer body is mostly long runs or inner loops, which are fast as they are. */
  private static final int MAX_WORDS = 32;

  /** A run of more bytes than this is faster by the JVM's vectorised copy. */
  private static final int MAX_RUN_BYTES = 96;

  /** Moving this many words without a kernel takes about as long as generating one. */
  static final long HOT_WORDS = 1 << 19;

  private static final int MAX_SHARED = 1024;
  private static final LoopBody TOO_LARGE = new LoopBody(List.of());
  private static final Map<List<Long>, LoopBody> SHARED = new ConcurrentHashMap<>();

  /** An offset and a width in bytes, for each word in packed order. */
  private final List<Long> words;

  private long movedWords;
  private @Nullable PackKernel packer;
  private @Nullable PackKernel unpacker;

  private LoopBody(List<Long> words) {
    this.words = words;
  }

  static LoopBody of(PackPlan body) {
    if (body.size > MAX_WORDS * Long.BYTES) {
      return TOO_LARGE;
    }
    var cutter = new Cutter();
    body.walk(cutter, 0, 0, body.size);
    if (cutter.words.size() > 2 * MAX_WORDS || cutter.longestRun > MAX_RUN_BYTES) {
      return TOO_LARGE;
    }
    if (SHARED.size() >= MAX_SHARED) {
      SHARED.clear();
    }
    var made = new LoopBody(cutter.words);
    LoopBody earlier = SHARED.putIfAbsent(cutter.words, made);
    return earlier == null ? made : earlier;
  }

  /** The kernel with which to move this many copies, or null if there is none yet. */
  @Nullable PackKernel kernel(boolean packing, long copies) {
    PackKernel kernel = packing ? packer : unpacker;
    return kernel != null || this == TOO_LARGE ? kernel : warmUp(packing, copies);
  }

  private @Nullable PackKernel warmUp(boolean packing, long copies) {
    movedWords += copies * (words.size() / 2);
    if (movedWords < HOT_WORDS) {
      return null;
    }
    PackKernel kernel = KernelGenerator.generate(words, packing);
    if (packing) {
      packer = kernel;
    } else {
      unpacker = kernel;
    }
    return kernel;
  }

  private static final class Cutter extends PlanVisitor {
    final List<Long> words = new ArrayList<>();
    long longestRun;

    @Override
    public void run(long at, long bytes) {
      longestRun = Math.max(longestRun, bytes);
      for (long done = 0; done < bytes; ) {
        long width = Math.min(Long.BYTES, Long.highestOneBit(bytes - done));
        words.add(at + done);
        words.add(width);
        done += width;
      }
    }
  }
}
