package io.dogear.ckpt.declared.saved;

import io.dogear.messaging.MessageContext;

/**
 * A communicator that a rank held at its cut.
 *
 * @param identity the hash by which it is known when it has been made again
 * @param collectives how many collectives the rank had started on it
 */
public record SavedCommunicator(MessageContext context, long identity, long collectives) {}
