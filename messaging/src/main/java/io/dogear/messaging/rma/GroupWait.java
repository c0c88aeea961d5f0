package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** Waits for a POST frame, or for a COMPLETE frame, from each rank of a group. */
final class GroupWait extends Synchronization {
  private Verb verb = Verb.POST;
  private int[] ranks = {};
  private int next;

  GroupWait() {
    super(null);
  }

  GroupWait(Window window, Verb verb, int[] ranks) {
    super(window);
    this.verb = verb;
    this.ranks = ranks;
  }

  /** Takes all of the frames or none, because {@code test} may give the wait up. */
  @Override
  boolean step() {
    Window window = window();
    for (; next < ranks.length; next++) {
      if (!window.link(ranks[next]).hasNotice(verb)) {
        return false;
      }
    }
    for (int rank : ranks) {
      window.link(rank).takeNotice(verb);
    }
    if (verb == Verb.COMPLETE) {
      window.epochs().endExposure();
    }
    return true;
  }

  @Override
  int awaitedRank() {
    return ranks[next];
  }

  @Override
  String need() {
    return "%s to call " + verb.methodName() + " on the window";
  }

  @Override
  String awaitedCall() {
    return verb.methodName();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt(verb.code());
    out.writeInts(ranks);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    verb = Verb.read(in);
    ranks = in.readInts();
  }
}
