package io.dogear.datatype.objects;

import org.jspecify.annotations.Nullable;

/** Objects cannot be encoded, decoded or filled in place. */
public final class ObjectCodecException extends RuntimeException {
  ObjectCodecException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
