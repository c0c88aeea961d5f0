package io.dogear.image.change.method;

/** Something in a method's old version can't be found in its new version beyond doubt. */
public final class NoCounterpartException extends RuntimeException {
  /** The reason is a clause about the method. */
  public NoCounterpartException(String reason) {
    super(reason, null, false, false);
  }
}
