package io.dogear.image.stack;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.stack.code.FrameLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The program's frames, outermost first. The record holds their values. Their {@link #calls} are
 * stored apart, since classes must be readied for them before any value is read.
 */
public final class SavedStack implements Stateful {
  private final List<PendingCall> calls;
  private final List<FrameLayout> layouts;
  private final List<SavedFrame> frames;

  SavedStack(List<PendingCall> calls, List<FrameLayout> layouts, List<SavedFrame> frames) {
    this.calls = calls;
    this.layouts = layouts;
    this.frames = frames;
  }

  /** A stack to load the values of frames at these calls into. */
  SavedStack(List<PendingCall> calls) {
    this(calls, List.of(), new ArrayList<>());
  }

  /** Where each frame waits. */
  public List<PendingCall> calls() {
    return calls;
  }

  /** How many slots the frames had room for when they were read. */
  public long slots() {
    long slots = 0;
    for (FrameLayout layout : layouts) {
      slots += layout.size();
    }
    return slots;
  }

  SavedFrame frame(int depth) {
    return frames.get(depth);
  }

  @Override
  public String recordKind() {
    return "stack/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    for (int i = 0; i < frames.size(); i++) {
      frames.get(i).save(out, layouts.get(i));
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    while (frames.size() < calls.size()) {
      frames.add(SavedFrame.load(in));
    }
  }
}
