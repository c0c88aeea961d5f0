/**
 * Tests of the heap. They are outside Dogear's own packages, so that the heap treats their classes
 * as a program's.
 */
package io.dogear.heaptests;
