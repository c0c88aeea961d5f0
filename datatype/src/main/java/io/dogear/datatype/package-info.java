/**
 * MPI's datatypes as immutable values. A {@link io.dogear.datatype.TypeMap} says which bytes of a
 * buffer a message takes, and in what order; {@code mpi.Datatype.of} wraps one for MPI's calls.
 */
@NullMarked
package io.dogear.datatype;

import org.jspecify.annotations.NullMarked;
