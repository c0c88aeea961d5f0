package io.dogear.store;

import io.dogear.base.failure.RestartRefusedException;
import java.util.regex.Pattern;

/** The names that users give checkpoints. They become part of a directory's name. */
public final class CheckpointNames {
  static final String NUMBER = "[0-9]{1,18}";
  static final String NAME = "[A-Za-z0-9._-]{1,100}";

  private CheckpointNames() {}

  /**
   * Returns the name if a checkpoint can have it.
   *
   * @throws RestartRefusedException if not
   */
  public static String check(String name) {
    if (!Pattern.matches(NAME, name) || Pattern.matches("[0-9]+", name)) {
      throw new RestartRefusedException(
          "'"
              + name
              + "' cannot name a checkpoint. Use up to 100 of A-Z, a-z, 0-9, '.', '_' and '-', and"
              + " not digits alone.");
    }
    return name;
  }
}
