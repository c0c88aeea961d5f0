package io.dogear.ckpt.files;

import java.io.IOException;
import java.nio.file.Path;

/** Hears of the program's changes to files, since those may be resources on its class path. */
public interface ResourceObserver {
  /** The program is about to write, rename or remove what is at this absolute path. */
  void changing(Path path) throws IOException;
}
