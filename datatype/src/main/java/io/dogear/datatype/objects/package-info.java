/** Serialises object graphs with Kryo, by the rules of Java serialisation. */
@ApiStatus.Internal
@NullMarked
package io.dogear.datatype.objects;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
