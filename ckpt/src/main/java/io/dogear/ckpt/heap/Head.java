package io.dogear.ckpt.heap;

import io.dogear.ckpt.Refused;
import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.ckpt.heap.type.ClassTable;
import io.dogear.messaging.state.Stateful;
import java.util.List;

/** The first part of a stored heap, read and checked against this JVM. */
final class Head {
  final int roots;
  final int objects;
  final ClassTable classes;
  final Maker[] makers;

  Head(
      Input part,
      BlockReader blocks,
      List<? extends Stateful> expected,
      List<Adapter> adapters,
      ClassLoader program) {
    long version = part.unsigned();
    if (version != Format.VERSION) {
      throw new Refused(
          "the heap is in format "
              + version
              + ", and this release of Dogear reads format "
              + Format.VERSION
              + "; resume with the release that wrote it");
    }
    RecordInput in = new RecordInput(part, blocks, number -> number).begin("head");
    Platform platform = Platform.read(in);
    roots = in.readInt();
    objects = in.readInt();
    int all = expected.size();
    if (roots < 0
        || roots > all
        || objects < roots
        || !expected.subList(roots, all).stream().allMatch(LaterRoot.class::isInstance)) {
      throw in.malformed(roots + " of " + objects + " objects are roots, and not " + all);
    }
    classes = new ClassTable(in, program);
    makers = new Maker[in.readCount()];
    for (int i = 0; i < makers.length; i++) {
      makers[i] = new Maker(in, classes, adapters);
    }
    in.end();
    part.expectEnd();
    platform.adopt();
  }
}
