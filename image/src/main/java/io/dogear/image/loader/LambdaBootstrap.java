package io.dogear.image.loader;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Stands in for {@link LambdaMetafactory} in the program's classes, to tell each {@link LambdaSite}
 * of its object. It runs once for each site, and so costs the evaluation of a lambda nothing.
 */
public final class LambdaBootstrap {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int METHOD_REF = 10;
  private static final int METHOD_HANDLE = 15;
  private static final int POOL_COUNT_OFFSET = 8;
  private static final int MAX_POOL_COUNT = 0xffff;
  private static final String FACTORY = "java/lang/invoke/LambdaMetafactory";

  private LambdaBootstrap() {}

  /** As {@link LambdaMetafactory#metafactory}. */
  public static CallSite metafactory(
      MethodHandles.Lookup caller,
      String name,
      MethodType factory,
      MethodType erased,
      MethodHandle target,
      MethodType instantiated)
      throws Throwable {
    return link(
        caller, LambdaMetafactory.metafactory(caller, name, factory, erased, target, instantiated));
  }

  /** As {@link LambdaMetafactory#altMetafactory}. */
  public static CallSite altMetafactory(
      MethodHandles.Lookup caller, String name, MethodType factory, Object... arguments)
      throws Throwable {
    return link(caller, LambdaMetafactory.altMetafactory(caller, name, factory, arguments));
  }

  @SuppressWarnings("ReferenceEquality")
  private static CallSite link(MethodHandles.Lookup caller, CallSite site) throws Throwable {
    if (site.type().parameterCount() > 0) {
      return site;
    }
    StackFrame frame =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(new InnermostFrame(caller.lookupClass()));
    if (frame == null) {
      return site;
    }
    Object made = site.getTarget().asType(MethodType.methodType(Object.class)).invokeExact();
    Object given = LambdaSite.link(frame, made);
    return given == made
        ? site
        : new ConstantCallSite(MethodHandles.constant(site.type().returnType(), given));
  }

  private record InnermostFrame(Class<?> type)
      implements Function<Stream<StackFrame>, @Nullable StackFrame> {
    @Override
    public @Nullable StackFrame apply(Stream<StackFrame> stack) {
      for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
        StackFrame frame = frames.next();
        if (frame.getDeclaringClass() == type) {
          return frame;
        }
      }
      return null;
    }
  }

  /**
   * Points a class's handles of the JDK's factory at this class. That takes a few more entries at
   * the end of the constant pool, which is far quicker than writing the class again.
   */
  static byte[] install(byte[] classFile) {
    ClassReader pool = new ClassReader(classFile);
    List<Integer> handles = factoryHandles(pool);
    int count = pool.getItemCount();
    if (handles.isEmpty() || count + 2 + handles.size() > MAX_POOL_COUNT) {
      return classFile;
    }
    byte[] name =
        LambdaBootstrap.class.getName().replace('.', '/').getBytes(StandardCharsets.US_ASCII);
    ByteBuffer out =
        ByteBuffer.allocate(classFile.length + 3 + name.length + 3 + 5 * handles.size());
    out.put(classFile, 0, pool.header);
    out.put((byte) UTF8).putShort((short) name.length).put(name);
    out.put((byte) CLASS).putShort((short) count);
    int next = count + 2;
    for (int reference : handles) {
      short nameAndType = pool.readShort(pool.getItem(pool.readUnsignedShort(reference)) + 2);
      out.put((byte) METHOD_REF).putShort((short) (count + 1)).putShort(nameAndType);
      out.putShort(reference, (short) next++);
    }
    out.putShort(POOL_COUNT_OFFSET, (short) next);
    return out.put(classFile, pool.header, classFile.length - pool.header).array();
  }

  /** Where each handle of a method of the JDK's factory keeps the number of that method's entry. */
  private static List<Integer> factoryHandles(ClassReader pool) {
    List<Integer> handles = new ArrayList<>();
    char[] buffer = new char[pool.getMaxStringLength()];
    for (int i = 1; i < pool.getItemCount(); i++) {
      int at = pool.getItem(i);
      if (at != 0
          && pool.readByte(at - 1) == METHOD_HANDLE
          && pool.readClass(pool.getItem(pool.readUnsignedShort(at + 1)), buffer).equals(FACTORY)) {
        handles.add(at + 1);
      }
    }
    return handles;
  }
}
