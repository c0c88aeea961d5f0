package io.dogear.image.change;

import java.util.ArrayList;
import java.util.List;

/** The changes that are found in one class. */
@SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
final class Findings {
  private final Change ofClass;
  final List<Change> changes = new ArrayList<>();

  /** Each finding takes its subject, its summary and its identity from this change. */
  Findings(Change ofClass) {
    this.ofClass = ofClass;
  }

  void accept(String format, Object... arguments) {
    changes.add(ofClass.withDetail(format.formatted(arguments), true));
  }

  void refuse(String format, Object... arguments) {
    changes.add(ofClass.withDetail(format.formatted(arguments), false));
  }
}
