package io.dogear.base.file;

/**
 * Keeps a rank from changing the program's files once a successor may have taken them over. Each
 * change lies between a call of {@link #enter} and one of {@link #leave}. Any thread may call.
 */
public interface WriteFence {
  /** The fence of a rank that has no successors. */
  WriteFence NONE =
      new WriteFence() {
        @Override
        public void enter() {}

        @Override
        public void leave() {}
      };

  /** Returns once the rank may make a change, or ends the rank. */
  void enter();

  void leave();
}
