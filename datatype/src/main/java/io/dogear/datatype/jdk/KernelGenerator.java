package io.dogear.datatype.jdk;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;
import static java.lang.constant.ConstantDescs.CD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.List;
import jdk.internal.misc.Unsafe;

/**
 * Generates a {@link PackKernel} as a hidden class.
 *
 * <p>Its loop body is a load and a store for each word, at constant offsets, with no branch. Being
 * a class of its own, it is compiled from its own profile, whatever other types the program uses.
 */
public final class KernelGenerator {
  private static final ClassDesc KERNEL = ClassDesc.of(PackKernel.class.getName());
  private static final ClassDesc COPY = ClassDesc.of(ByteCopy.class.getName());
  private static final ClassDesc UNSAFE = ClassDesc.of(Unsafe.class.getName());
  private static final MethodTypeDesc PLACES =
      MethodTypeDesc.of(CD_void, CD_Object, CD_long, CD_Object, CD_long);

  // The slots of both methods' parameters, and of two locals.
  private static final int BUFFER = 1;
  private static final int AT = 2;
  private static final int PACKED = 4;
  private static final int POSITION = 5;
  private static final int STRIDE = 7;
  private static final int OFFSETS = 7;
  private static final int FIRST = 8;
  private static final int END = 9;
  private static final int INDEX = 10;
  private static final int ITEM = 11;

  private final List<Long> words;
  private final boolean packing;

  private KernelGenerator(List<Long> words, boolean packing) {
    this.words = words;
    this.packing = packing;
  }

  /** A kernel for a body that is given as an offset and a width in bytes for each word. */
  public static PackKernel generate(List<Long> words, boolean packing) {
    byte[] bytes = new KernelGenerator(words, packing).classFile();
    try {
      Class<?> kernel = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
      return (PackKernel) ByteCopy.UNSAFE.allocateInstance(kernel);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot define a pack kernel", e);
    }
  }

  private byte[] classFile() {
    MethodTypeDesc strided = PLACES.insertParameterTypes(4, CD_long, CD_int);
    MethodTypeDesc indexed = PLACES.insertParameterTypes(4, CD_int.arrayType(), CD_int, CD_int);
    return ClassFile.of()
        .build(
            KERNEL.nested(packing ? "Pack" : "Unpack"),
            type ->
                type.withSuperclass(KERNEL)
                    .withMethodBody("strided", strided, ACC_PUBLIC, code -> loop(code, false))
                    .withMethodBody("indexed", indexed, ACC_PUBLIC, code -> loop(code, true)));
  }

  private void loop(CodeBuilder code, boolean indexed) {
    Label done = code.newLabel();
    (indexed ? code.iload(FIRST) : code.iconst_0()).istore(INDEX);
    Label next = code.newBoundLabel();
    code.iload(INDEX).iload(END).if_icmpge(done).lload(AT);
    if (indexed) {
      code.aload(OFFSETS).iload(INDEX).iaload().i2l().ladd();
    } else {
      code.dup2().lload(STRIDE).ladd().lstore(AT);
    }
    code.lstore(ITEM);
    long size = 0;
    for (int i = 0; i < words.size(); i += 2) {
      move(code, words.get(i), size, words.get(i + 1).intValue());
      size += words.get(i + 1);
    }
    code.lload(POSITION).loadConstant(size).ladd().lstore(POSITION);
    code.iinc(INDEX, 1).goto_(next).labelBinding(done).return_();
  }

  private void move(CodeBuilder code, long offset, long packedOffset, int width) {
    ClassDesc word =
        switch (width) {
          case 1 -> CD_byte;
          case 2 -> CD_short;
          case 4 -> CD_int;
          default -> CD_long;
        };
    String name = word.displayName();
    name = Character.toUpperCase(name.charAt(0)) + name.substring(1);
    name += width > 1 ? "Unaligned" : "";
    place(code, packing, offset, packedOffset);
    place(code, !packing, offset, packedOffset);
    code.invokevirtual(UNSAFE, "get" + name, MethodTypeDesc.of(word, CD_Object, CD_long));
    code.invokevirtual(UNSAFE, "put" + name, MethodTypeDesc.of(CD_void, CD_Object, CD_long, word));
  }

  private static void place(CodeBuilder code, boolean packed, long offset, long packedOffset) {
    code.getstatic(COPY, "UNSAFE", UNSAFE)
        .aload(packed ? PACKED : BUFFER)
        .lload(packed ? POSITION : ITEM)
        .loadConstant(packed ? packedOffset : offset)
        .ladd();
  }
}
