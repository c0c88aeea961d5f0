package io.dogear.image.heap;

import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.FieldLayout;
import org.jspecify.annotations.Nullable;

/**
 * How some objects are written.
 *
 * @param number its place in the table of shapes
 * @param form one of the forms in {@link HeapFormat}
 * @param type the number of a class, or -1 if the form needs none
 * @param name a record's or adapter's kind, or a constant's field; else empty
 */
record ObjectShape(
    int number, int form, int type, String name, FieldLayout layout, @Nullable Adapter adapter) {}
