package io.dogear.messaging.engine;

import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;

/**
 * All that is known of a message but its bytes.
 *
 * @param sender the sender's world rank
 * @param receiver the receiver's world rank
 * @param source the sender's rank in the communicator
 * @param callSignature says which collective call sent the message; it plays no part in matching
 * @param type the sender's type
 * @param totalBytes the packed size, which for objects is their serialised size
 */
public record Envelope(
    int sender,
    int receiver,
    MessageContext context,
    int source,
    int tag,
    int callSignature,
    TypeMap type,
    long count,
    long totalBytes) {}
