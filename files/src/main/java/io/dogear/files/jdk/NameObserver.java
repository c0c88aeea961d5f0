package io.dogear.files.jdk;

import io.dogear.files.jdk.IoObserver.CallResult;
import java.io.IOException;
import java.nio.file.Path;

/** The part of an {@link IoObserver} that hears of changes to names and attributes. */
public interface NameObserver {
  /** A directory will be made, unless the name is taken. */
  CallResult makingDirectory(Path path) throws IOException;

  /** A symbolic link will be made, unless the name is taken. */
  CallResult makingSymbolicLink(Path link, String target) throws IOException;

  /** A hard link will be made, unless the name is taken. */
  CallResult linking(Path link, Path existing) throws IOException;

  /** A file, directory or link will be removed. */
  CallResult removing(Path path) throws IOException;

  /** Something will get another name, and replace what has it. */
  CallResult renaming(Path from, Path to) throws IOException;

  /** The times, or else the permissions, of a file or a directory will be set. */
  CallResult settingAttributes(Path path, boolean times) throws IOException;

  /** A file will be deleted when the JVM exits. */
  void deletingOnExit(Path path) throws IOException;
}
