package io.dogear.image.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;

/**
 * One difference between what took a checkpoint and what is to resume it.
 *
 * @param summary a few words that name the class, the file or the setting
 * @param detail a clause that says what differs, and what that means for the job
 * @param isAcceptable whether the job can go on in spite of it, if the user agrees
 * @param identity equal for the same change in a later command. It gives no value away.
 */
public record Change(
    Subject subject, String summary, String detail, boolean isAcceptable, String identity) {

  /** What has changed. */
  public enum Subject {
    /** A class that the job has loaded. */
    LOADED_CLASS("the classes are not those of the checkpoint", "put the old classes back"),
    /** A resource, or a class that the job may still load. */
    CLASS_PATH("the class path is not that of the checkpoint", "put the old files back"),
    /** A system property, or the assertion options. */
    JVM_OPTION(
        "the program has read JVM options that are not as they were at the checkpoint",
        "leave the options out of -J and JAVA_TOOL_OPTIONS to resume with the old settings"),
    /** An environment variable. */
    VARIABLE(
        "the program has read environment variables that are not as they were at the checkpoint",
        "set or unset the variables as they were");

    final String heading;
    final String remedy;

    Subject(String heading, String remedy) {
      this.heading = heading;
      this.remedy = remedy;
    }
  }

  /** An acceptable change that needs no more words, from and to these contents. */
  public static Change of(Subject subject, String summary, String contents) {
    return new Change(
        subject, summary, summary, true, digest((summary + contents).getBytes(UTF_8)));
  }

  /** The same change, described in full. */
  public Change withDetail(String newDetail, boolean acceptable) {
    return new Change(subject, summary, newDetail, acceptable, identity);
  }

  static String digest(byte[] contents) {
    return UUID.nameUUIDFromBytes(contents).toString();
  }
}
