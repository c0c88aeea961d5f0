package io.dogear.image.jdk.foreign;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.jdk.FixedMemory;
import io.dogear.files.jdk.FixedMemory.Block;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.MemoryReader;
import io.dogear.image.adapter.MemoryWriter;
import io.dogear.image.adapter.OptionalRoot;
import io.dogear.image.jdk.agent.RecorderEventAdapter;
import io.dogear.image.jdk.agent.SavedCoverage;
import java.util.ArrayList;
import java.util.List;

/** The root of the heap that holds the program's {@link FixedMemory} and its native libraries. */
public final class NativeState implements OptionalRoot {
  private final ProgramFiles files;
  private final LibraryReloader reloader;

  public NativeState(ProgramFiles files) {
    this.files = files;
    this.reloader = new LibraryReloader(files);
  }

  /** The adapters for the objects that point into this state, or into that of the JVM's tools. */
  public List<Adapter> adapters() {
    List<Adapter> adapters = new ArrayList<>(SavedCoverage.adapters());
    adapters.add(new RecorderEventAdapter());
    adapters.add(new FixedViewAdapter());
    adapters.add(new SymbolAdapter(files, reloader));
    adapters.add(new DowncallAdapter(files, reloader));
    adapters.add(new LinkerPartsAdapter(reloader));
    return adapters;
  }

  @Override
  public String recordKind() {
    return "native-state/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    List<Block> blocks = FixedMemory.INSTANCE.blocks();
    out.writeInt(blocks.size());
    long end = 0;
    for (Block block : blocks) {
      out.writeLong(block.address() - end);
      out.writeLong(block.bytes());
      end = block.end();
    }
    for (Block run : runsOf(blocks)) {
      out.writeLong(run.bytes());
      ((MemoryWriter) out).writeFixedMemory(run.address(), run.bytes());
    }
    reloader.save(out);
  }

  @Override
  public void loadRecord(RecordReader in) {
    List<Block> blocks = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      long end = blocks.isEmpty() ? 0 : blocks.getLast().end();
      blocks.add(new Block(end + in.readLong(), in.readLong()));
    }
    FixedMemory.INSTANCE.restore(blocks);
    for (Block run : runsOf(blocks)) {
      if (((MemoryReader) in).readMemorySize() != run.bytes()) {
        throw in.malformed("raw memory differs in size from its blocks");
      }
      ((MemoryReader) in).readMemory(run.address(), run.bytes());
    }
    reloader.open(in);
  }

  /** A JNI library may use the program's classes as it loads, so their statics must be back. */
  @Override
  public void recordLoaded() {
    reloader.loadForJni();
  }

  /** Joins the blocks that follow each other without a gap. */
  private static List<Block> runsOf(List<Block> blocks) {
    List<Block> runs = new ArrayList<>();
    for (Block block : blocks) {
      Block start =
          !runs.isEmpty() && runs.getLast().end() == block.address() ? runs.removeLast() : block;
      runs.add(new Block(start.address(), block.end() - start.address()));
    }
    return runs;
  }
}
