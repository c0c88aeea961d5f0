package io.dogear.image;

import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.objects.SentClasses;
import io.dogear.image.change.HeapDependencies;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.heap.HeapWriter;
import io.dogear.image.loader.Program;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.SavedStack;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.threads.SavedThreads;
import io.dogear.store.part.MemoryParts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small image that is written and thrown away. Most of a first pause would otherwise go to
 * loading and linking the code that writes one.
 */
final class WarmUp implements Stateful {
  private WarmUp() {}

  static void run(Program program, JvmEnvironment environment) {
    MemoryParts parts = new MemoryParts();
    HeapWriter.write(List.of(new WarmUp()), environment.adapters(), program.loader(), parts);
    List<PendingCall> calls = List.of(new PendingCall(new CallLocation("", "", "", 0), List.of()));
    new ImageHeader(
            ImageHeader.VERSION,
            0,
            "",
            Map.of("", 0L),
            List.of(""),
            new SavedThreads(List.of(new SavedStack(calls, 0)), 0),
            Map.of(),
            HeapDependencies.of(List.of(Object.class), SentClasses.names()))
        .write(parts);
    StackListing.writeAll(new SavedThreads(List.of(), -1), parts);
  }

  @Override
  public String recordKind() {
    return "warm-up";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    Map<String, @Nullable Object> common = new HashMap<>();
    common.put("rows", new double[][] {new double[1024]});
    common.put("list", new ArrayList<>(List.of(1, 2L, 3.0)));
    // MPI handles are saved by reflection, whose first use is slow.
    common.put("handle", RecordKinds.blank("mpi.status/1"));
    out.writeReference(common, "");
  }

  @Override
  public void loadRecord(RecordReader in) {
    throw in.malformed("a warm-up is never stored");
  }
}
