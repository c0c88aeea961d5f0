package io.dogear.files.tracking;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Hears of the program's changes to files, since those may be resources on its class path. */
public interface ResourceObserver {
  /** The program is about to write, rename or remove what is at this absolute path. */
  void changing(Path path) throws IOException;

  /** From now on, shows the observer each file that the program reads as a resource. */
  default void reportInputsTo(Consumer<Path> observer) {}
}
