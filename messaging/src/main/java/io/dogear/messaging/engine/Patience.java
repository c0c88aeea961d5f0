package io.dogear.messaging.engine;

/**
 * How long a blocking call may keep the engine and watch only the channels that it needs. Other
 * ranks' messages stay in their channels meanwhile, which spares copying them to the queue of
 * unexpected messages and keeps their senders from running far ahead.
 */
public interface Patience {
  /** For a call that must not wait. */
  Patience NONE =
      new Patience() {
        @Override
        public boolean lasts(int idleRounds) {
          return false;
        }

        @Override
        public void idle() {}
      };

  /** Whether the call may go on after this many rounds in a row with nothing to do. */
  boolean lasts(int idleRounds);

  /** Waits for one round. */
  void idle();
}
