package io.dogear.image.heap;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.OptionalRoot;
import io.dogear.image.jdk.hotspot.JvmTraits;
import java.util.List;

/** The first part of a stored heap, read and checked against this JVM. */
final class HeapHeader {
  final int roots;
  final int objects;
  final ClassTable classes;
  final ObjectFactory[] factories;

  HeapHeader(
      HeapInput part,
      BlockReader blocks,
      List<? extends Stateful> expected,
      List<Adapter> adapters,
      ClassLoader program) {
    long version = part.unsigned();
    if (version != HeapFormat.VERSION) {
      throw new RestartRefusedException(
          "the heap is in format "
              + version
              + ", and this release of Dogear reads format "
              + HeapFormat.VERSION
              + "; resume with the release that wrote it");
    }
    RecordInput in = new RecordInput(part, blocks, number -> number).begin("head");
    JvmTraits traits = JvmTraits.read(in);
    roots = in.readInt();
    objects = in.readInt();
    int all = expected.size();
    if (roots < 0
        || roots > all
        || objects < roots
        || !expected.subList(roots, all).stream().allMatch(OptionalRoot.class::isInstance)) {
      throw in.malformed(roots + " of " + objects + " objects are roots, and not " + all);
    }
    classes = new ClassTable(in, program);
    factories = new ObjectFactory[in.readCount()];
    for (int i = 0; i < factories.length; i++) {
      factories[i] = new ObjectFactory(in, classes, adapters);
    }
    in.end();
    part.expectEnd();
    traits.adopt();
  }
}
