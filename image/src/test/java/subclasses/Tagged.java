package subclasses;

import io.dogear.image.heap.Numbered;

/** A program's subclass of one of Dogear's records, so outside Dogear's packages. */
public final class Tagged extends Numbered {
  public static int constructed;
  public final String tag;

  @SuppressWarnings("StaticAssignmentInConstructor")
  public Tagged(String tag) {
    this.tag = tag;
    constructed++;
  }
}
