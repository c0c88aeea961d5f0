package io.dogear.messaging.file;

import io.dogear.datatype.buffer.BufferRegion;
import java.util.function.Consumer;

/**
 * A read or a write as the program asks for it.
 *
 * @param offset in elementary types, if the positioning is explicit
 * @param buffer binds a region to the program's data, or throws what is wrong with the arguments
 */
public record AccessArguments(
    boolean writes, Positioning positioning, long offset, Consumer<BufferRegion> buffer) {}
