package io.dogear.base.jdk;

import java.util.function.IntConsumer;
import jdk.internal.misc.Signal;

/** Sets what this process does with a signal. A name has no {@code SIG} prefix. */
public final class SignalHandlers {
  private SignalHandlers() {}

  /** Has a new thread call the handler with the signal's number, each time that it arrives. */
  public static void handle(String name, IntConsumer handler) {
    Signal.handle(new Signal(name), signal -> handler.accept(signal.getNumber()));
  }

  /** Has the kernel discard the signal. Child processes inherit this. */
  public static void ignore(String name) {
    Signal.handle(new Signal(name), Signal.Handler.SIG_IGN);
  }
}
