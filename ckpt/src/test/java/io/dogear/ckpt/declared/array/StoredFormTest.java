package io.dogear.ckpt.declared.array;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.encoding.Encoder;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedCommunicator;
import io.dogear.ckpt.declared.saved.SavedVariables;
import io.dogear.messaging.MessageContext;
import io.dogear.store.part.MemoryParts;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Format 1 as its page describes it. Every later release must read it. */
class StoredFormTest {
  private static final ArrayLayout LAYOUT =
      new ArrayLayout("a", "byte", new long[] {3, 4}, new long[] {2, 2});
  private static final Hyperslab BOX = new Hyperslab(new long[] {0, 1}, new long[] {3, 3});

  private final MemoryParts parts = new MemoryParts();

  @Test
  void aBlockIsStoredPieceByPiece() {
    byte[] places = {0, 2, 3, 1, 4, 5, 6, 7, 8};
    ArrayWriter.write(LAYOUT, List.of(LocalBlock.dense(BOX, places)), parts);
    assertThat(parts.contents().get("array a")).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  @Test
  void aCatalogIsReadFieldByField() {
    Encoder out = new Encoder().putInt(1);
    out.putInt(1).putString("step").putInt(1).putString("seed");
    out.putInt(1).putLong(6).putLong(7).putLong(8);
    out.putInt(1).putString("a").putString("byte");
    out.putInt(2).putLong(3).putLong(4).putInt(2).putLong(2).putLong(2);
    out.putInt(2).putInt(0).putInt(1);
    out.putInt(2).putLong(0).putLong(1).putInt(2).putLong(3).putLong(3);
    parts.contents().put("declared", out.toBytes());

    DeclaredCatalog catalog = DeclaredCatalog.read(parts);

    assertThat(catalog.shared()).containsExactly("step");
    assertThat(catalog.perRank()).containsExactly("seed");
    assertThat(catalog.communicators())
        .containsExactly(new SavedCommunicator(new MessageContext(6), 7, 8));
    assertThat(catalog.array("a").layout()).usingRecursiveComparison().isEqualTo(LAYOUT);
    assertThat(catalog.array("a").boxesOf(1)).containsExactly(BOX);
  }

  @Test
  void aVariableIsReadFromItsFirstEncoding() {
    String hex =
        """
        0101006a6176612e7574696c2e41727261794c6973f40100b26a6176612e7574696c2e41727261794c697374
        20287769746820697473206f776e2073657269616c206d6574686f6473290100000073697ae5696ef4030400
        0000020400000004010207000000010301746578f40101015bc40102000000000000e03f0101026a6176612e
        6c616e672e5468726561642453746174e54e45d700
        """;
    parts.contents().put("variable v", HexFormat.of().parseHex(hex.replace("\n", "")));
    assertThat((List<?>) SavedVariables.read(parts, "v"))
        .usingRecursiveComparison()
        .isEqualTo(List.of(7, "text", new double[] {0.5}, Thread.State.NEW));
  }
}
