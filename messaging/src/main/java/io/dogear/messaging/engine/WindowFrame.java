package io.dogear.messaging.engine;

import io.dogear.datatype.TypeMap;

/**
 * The header of a frame of one-sided communication. Such a frame matches no receive, and goes
 * straight to the {@link WindowHandler}. Each frame of a long access repeats the whole header, so
 * the target keeps nothing from one frame to the next.
 *
 * @param window the id of the window, which is the same on all its ranks
 * @param verb what the frame asks for or answers, from 0 to 255
 * @param operator the code of the reduction, from 0 to 255
 * @param displacement where in the target's window the access lies, in bytes
 * @param count how many items of the type the access has at the target
 * @param type the datatype at the target
 * @param offset where in the access's packed bytes this frame's piece begins
 * @param length how many packed bytes the piece has
 * @param last whether this is the access's last piece
 */
public record WindowFrame(
    long window,
    int verb,
    int operator,
    long displacement,
    int count,
    TypeMap type,
    long offset,
    int length,
    boolean last) {}
