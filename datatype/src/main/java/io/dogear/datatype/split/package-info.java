/** Divides items and matrices among ranks, and gives the arguments of Scatterv and Gatherv. */
@NullMarked
package io.dogear.datatype.split;

import org.jspecify.annotations.NullMarked;
