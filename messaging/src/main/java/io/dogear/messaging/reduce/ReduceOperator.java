package io.dogear.messaging.reduce;

/** An associative operation on the items of a datatype. */
public sealed interface ReduceOperator permits BuiltinOperator, UserOperator {}
