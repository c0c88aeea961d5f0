package io.dogear.image.change;

import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A method that is new, gone or different, with the old version of its class. */
record ChangedMethod(ClassNode owner, MethodNode method) {}
