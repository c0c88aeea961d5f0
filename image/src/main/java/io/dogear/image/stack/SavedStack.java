package io.dogear.image.stack;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.jdk.table.TableCall;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One thread's frames, outermost first. The record holds their values. Their {@link #calls} are
 * stored apart, since classes must be readied for them before any value is read.
 */
public final class SavedStack implements Stateful {
  private final List<PendingCall> calls;
  private final List<FrameLayout> layouts;
  private final List<SavedFrame> frames;

  private final List<Object> monitors;
  private final long slots;
  private Map<Integer, Map<Integer, Integer>> newPositions = Map.of();

  SavedStack(
      List<PendingCall> calls,
      List<FrameLayout> layouts,
      List<SavedFrame> frames,
      List<Object> monitors) {
    this.calls = calls;
    this.layouts = layouts;
    this.frames = frames;
    this.monitors = monitors;
    this.slots = layouts.stream().mapToLong(FrameLayout::size).sum();
  }

  /** A stack to load the values of frames at these calls into. */
  public SavedStack(List<PendingCall> calls, long slots) {
    this.calls = calls;
    this.layouts = List.of();
    this.frames = new ArrayList<>();
    this.monitors = List.of();
    this.slots = slots;
  }

  /**
   * The same, for frames that go on in changed methods.
   *
   * @param newPositions for the depth of each such frame, where its values belong now
   */
  public SavedStack(
      List<PendingCall> calls, long slots, Map<Integer, Map<Integer, Integer>> newPositions) {
    this(calls, slots);
    this.newPositions = newPositions;
  }

  /** The monitors that the frames held when they were read. A loaded stack lists none. */
  public List<Object> monitors() {
    return monitors;
  }

  /** What each frame held when it was read. A loaded stack lists none. */
  public List<FrameLayout> layouts() {
    return layouts;
  }

  /** Where each frame waits. */
  public List<PendingCall> calls() {
    return calls;
  }

  /** How many slots the frames had room for when they were read. */
  public long slots() {
    return slots;
  }

  /** The frames of the JDK's hash tables. */
  public List<TableCall> tableCalls() {
    List<TableCall> found = new ArrayList<>();
    for (int i = 0; i < frames.size(); i++) {
      CallLocation site = calls.get(i).site();
      if (TableCall.isTableClass(site.className())) {
        found.add(frames.get(i).asTableCall(site));
      }
    }
    return found;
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
    for (TableCall call : tableCalls()) {
      call.checkSavable();
    }
    for (int i = 0; i < frames.size(); i++) {
      frames.get(i).save(out, layouts.get(i));
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    while (frames.size() < calls.size()) {
      frames.add(SavedFrame.load(in));
    }
    newPositions.forEach((depth, moves) -> frames.get(depth).move(moves));
  }
}
