package io.dogear.messaging.collective.schedule;

import io.dogear.base.record.RecordReader;
import java.util.Arrays;

/** The buffers that a schedule can name. */
public enum BufferRole {
  /** The program's send buffer. */
  SEND(1),
  /** The program's receive buffer. */
  RECEIVE(2),
  /** Packed bytes on their way through this rank. */
  SCRATCH(3),
  /** Objects on their way through this rank. */
  SLOTS(4);

  final int code;

  BufferRole(int code) {
    this.code = code;
  }

  static BufferRole load(RecordReader in) {
    int code = in.readInt();
    return Arrays.stream(values())
        .filter(role -> role.code == code)
        .findAny()
        .orElseThrow(() -> in.malformed("a collective has no buffer " + code));
  }
}
