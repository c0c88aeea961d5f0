/**
 * The MPI API, in two dialects that can be mixed on the same handles: Open MPI's ({@code
 * comm.send}) and mpiJava's, as MPJ Express has it ({@code comm.Send}). Every handle survives a
 * restart.
 *
 * <h2>Buffers and units</h2>
 *
 * <p>A buffer is a primitive array (nested ones count as flat), an NIO buffer from index 0 whatever
 * its position, a {@code MemorySegment} or, with {@link mpi.MPI#OBJECT}, an array of objects or a
 * lone object.
 *
 * <ul>
 *   <li>An <i>item</i> is one instance of the call's {@link mpi.Datatype}. Counts are in items.
 *   <li>An <i>element</i> is one slot of the buffer, such as one {@code double} of a {@code
 *       double[]} or one byte of a segment. The offsets of mpiJava's methods are in elements.
 *   <li>An <i>extent</i> is the datatype's step from one item to the next.
 * </ul>
 *
 * <h2>Errors</h2>
 *
 * <p>Until the program sets an {@link mpi.Errhandler}, an error in one of Open MPI's methods ends
 * the job, and an error in one of mpiJava's throws an {@link mpi.MPIException}. A call that has no
 * communicator follows the handler of {@link mpi.MPI#COMM_WORLD}. Only mpiJava's methods accept
 * negative tags, and only Open MPI's accept a datatype of another primitive than the array's,
 * unless the array is of bytes.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
