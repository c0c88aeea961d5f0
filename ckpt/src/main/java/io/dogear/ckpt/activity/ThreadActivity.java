package io.dogear.ckpt.activity;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one of the program's threads is doing, for reports.
 *
 * @param call the method of MPI or of the JDK that the thread waits in, or null if the thread runs
 * @param waitsFor words that continue "it waits for", if that is known
 * @param peer the world rank of the first peer that the call needs, unless any rank will do
 * @param tag the tag of the first message that the call needs, unless any tag will do
 * @param location the innermost frame of the program, with its source line
 * @param waited how long an MPI call has waited, once that is a tenth of a second or more
 */
public record ThreadActivity(
    String thread,
    @Nullable String call,
    @Nullable String waitsFor,
    @Nullable Integer peer,
    @Nullable Integer tag,
    @Nullable String location,
    @Nullable Duration waited) {}
