package io.dogear.base.failure;

/**
 * Stored bytes are missing or are not what was written. An older checkpoint may still be intact.
 */
public final class DamagedDataException extends RuntimeException {
  /** Names what is damaged, and how. */
  public DamagedDataException(String what) {
    super(what);
  }

  /** Names what is damaged, with the failure that showed it. */
  public DamagedDataException(String what, Throwable cause) {
    super(what, cause);
  }
}
