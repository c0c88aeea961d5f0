package io.dogear.ckpt.declared.array;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * One rank's declaration of an array. Every rank checks all ranks' declarations, so a mistake on
 * one rank gives the same error on all ranks.
 *
 * @param discarded whether the rank has given up what a checkpoint holds of the array
 * @param fault what only this rank can see to be wrong, or ""
 */
public record ArrayDeclaration(
    ArrayLayout layout, List<Hyperslab> boxes, boolean discarded, String fault) {
  private static final int MAX_LISTED = 8;

  /** The declaration of a rank that owns these blocks. */
  public static ArrayDeclaration of(
      ArrayLayout layout, List<LocalBlock> blocks, boolean discarded) {
    String fault = null;
    for (int i = 0; fault == null && i < blocks.size() && layout.fault() == null; i++) {
      LocalBlock block = blocks.get(i);
      if (block.box().liesIn(layout.shape())) {
        String why = block.fault(block.buffer().get(), layout.element());
        fault = why == null ? null : "block of " + block.box() + " " + why;
      }
    }
    List<Hyperslab> boxes = blocks.stream().map(LocalBlock::box).toList();
    return new ArrayDeclaration(layout, boxes, discarded, Objects.requireNonNullElse(fault, ""));
  }

  /**
   * Combines all ranks' declarations.
   *
   * @throws IllegalArgumentException if the declarations do not fit together, naming the ranks and
   *     their values
   */
  public static Decomposition combine(List<ArrayDeclaration> declarations) {
    ArrayLayout layout = declarations.getFirst().layout;
    try {
      requireSame(declarations, "name", each -> "'" + each.layout.name() + "'");
      requireSame(declarations, "element type", each -> each.layout.elementName());
      requireSame(declarations, "shape", each -> Coordinates.shape(each.layout.shape()));
      requireSame(declarations, "chunk shape", each -> Coordinates.shape(each.layout.chunk()));
      requireSame(declarations, "saved state", each -> each.discarded ? "discarded" : "kept");
      Decomposition all =
          new Decomposition(layout, declarations.stream().map(ArrayDeclaration::boxes).toList());
      for (int rank = 0; rank < declarations.size(); rank++) {
        if (!declarations.get(rank).fault.isEmpty()) {
          throw new IllegalArgumentException("rank " + rank + "'s " + declarations.get(rank).fault);
        }
      }
      return all;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the array '" + layout.name() + "' can't be declared: " + e.getMessage());
    }
  }

  private static void requireSame(
      List<ArrayDeclaration> declarations, String what, Function<ArrayDeclaration, String> value) {
    Map<String, List<String>> ranksByValue = new LinkedHashMap<>();
    for (int rank = 0; rank < declarations.size(); rank++) {
      ranksByValue
          .computeIfAbsent(value.apply(declarations.get(rank)), _ -> new ArrayList<>())
          .add("" + rank);
    }
    if (ranksByValue.size() > 1) {
      List<String> groups = new ArrayList<>();
      ranksByValue.forEach(
          (text, ranks) ->
              groups.add(
                  text + (ranks.size() == 1 ? " on rank " : " on ranks ") + few(ranks, ", ")));
      throw new IllegalArgumentException(
          "its " + what + " must be the same on all ranks, but is " + few(groups, "; "));
    }
  }

  /** Joins the first few items, and counts the others. */
  public static String few(List<String> items, String separator) {
    String first = String.join(separator, items.subList(0, Math.min(items.size(), MAX_LISTED)));
    return items.size() > MAX_LISTED
        ? first + " and " + (items.size() - MAX_LISTED) + " more"
        : first;
  }

  /** Appends this declaration to a record. */
  public void write(Encoder out) {
    layout.write(out);
    out.putList(boxes, box -> box.write(out)).putInt(discarded ? 1 : 0).putString(fault);
  }

  /** Reads what {@link #write} wrote. */
  public static ArrayDeclaration read(Decoder in) {
    return new ArrayDeclaration(
        ArrayLayout.read(in),
        in.getList(() -> Hyperslab.read(in)),
        in.getInt() != 0,
        in.getString());
  }
}
