package io.dogear.datatype.objects;

/** Gives restored objects the identity hashes that they had, which only the JVM's owner can do. */
public interface IdentityHashRestorer {
  /** Gives an object this identity hash unless it has one, and returns the one that it has. */
  int offer(Object object, int hash);
}
