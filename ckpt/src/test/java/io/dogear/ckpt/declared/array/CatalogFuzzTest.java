package io.dogear.ckpt.declared.array;

import io.dogear.base.fuzz.ReaderFuzzing;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedCommunicator;
import io.dogear.messaging.MessageContext;
import io.dogear.store.part.MemoryParts;
import java.util.List;

class CatalogFuzzTest extends ReaderFuzzing {
  @Override
  protected List<byte[]> seeds() {
    long[] shape = {8, 5};
    Decomposition array =
        new Decomposition(
            new ArrayLayout("intarray", "int", shape, new long[] {4, 5}),
            List.of(
                List.of(new Hyperslab(new long[] {0, 0}, new long[] {8, 2})),
                List.of(new Hyperslab(new long[] {0, 2}, new long[] {8, 3}))));
    MemoryParts parts = new MemoryParts();
    new DeclaredCatalog(
            List.of("step"),
            List.of("random"),
            List.of(new SavedCommunicator(new MessageContext(0), 7, 3)),
            List.of(array))
        .write(parts);
    return List.copyOf(parts.contents().values());
  }

  @Override
  protected void read(byte[] input) {
    MemoryParts parts = new MemoryParts();
    parts.contents().put("declared", input);
    DeclaredCatalog.read(parts)
        .arrays()
        .forEach(array -> array.firstGapIn(Hyperslab.whole(array.layout().shape())));
  }
}
