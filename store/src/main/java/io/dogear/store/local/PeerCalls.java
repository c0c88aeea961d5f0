package io.dogear.store.local;

import java.io.IOException;

/**
 * Carries requests to the {@link FileServer} of another process of the job. Any thread may call.
 */
public interface PeerCalls {
  /** For a job on one host, which has nobody to ask. */
  PeerCalls NONE =
      (peer, _, _, _) -> {
        throw new IOException("there is no connection to rank " + peer);
      };

  /** Waits for a peer's reply, which goes to native memory, and returns the reply's length. */
  int call(int peer, byte[] request, long reply, int capacity) throws IOException;
}
