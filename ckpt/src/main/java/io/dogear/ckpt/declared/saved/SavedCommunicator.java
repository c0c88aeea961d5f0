package io.dogear.ckpt.declared.saved;

import io.dogear.messaging.MessageContext;

/**
 * A communicator that a rank held at its cut.
 *
 * @param identity the hash that identifies the communicator when the program makes it again
 * @param collectives how many collectives the rank had started on it
 */
public record SavedCommunicator(MessageContext context, long identity, long collectives) {}
