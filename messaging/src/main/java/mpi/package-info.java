/**
 * The MPI API, in Open MPI's Java dialect (methods in lower case) and in mpiJava's (capitalised).
 *
 * <p>These classes convert arguments and delegate. A method that communicates ends in one {@code
 * Rank.await} and does nothing after it, because a restarted program gets the result of the saved
 * {@code Call} without this package's frames. Everything that a program can hold survives a
 * restart.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
