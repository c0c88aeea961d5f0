package io.dogear.image;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ATHROW;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.type.StackTraces;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.PendingCall;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.ClassNode;

/**
 * The program's classes whose initialisers have thrown. The JVM never runs such an initialiser
 * again: every use of the class throws {@code NoClassDefFoundError}, with the first error as its
 * cause. A restore gives each class an initialiser that only throws, and runs that.
 */
final class FailedClasses {
  private static final String PART = "failed-classes";

  private record Failure(String className, String message, List<StackTraceElement> trace) {}

  private final ProgramLoader loader;
  private final List<Failure> failures = new ArrayList<>();

  private FailedClasses(ProgramLoader loader) {
    this.loader = loader;
  }

  /** Writes the part, if any class has failed. */
  static void write(Collection<LoadedClass> classes, List<PendingCall> calls, PartSink parts) {
    Encoder out = new Encoder();
    for (LoadedClass loaded : classes) {
      Class<?> type = loaded.type();
      if (!JvmClasses.hasFailed(type)) {
        continue;
      }
      if (calls.stream().anyMatch(call -> call.site().className().equals(loaded.key()))) {
        throw new CheckpointDeclinedException(
            "a method of %s is running, and that class's initialiser has failed; make MPI calls from another class"
                .formatted(type.getName()));
      }
      Throwable cause = Objects.requireNonNullElseGet(firstError(type), Error::new);
      out.putString(loaded.key()).putString(Objects.toString(cause.getMessage(), ""));
      out.putList(
          List.of(cause.getStackTrace()),
          frame ->
              out.putString(frame.getClassName())
                  .putString(frame.getMethodName())
                  .putString(Objects.toString(frame.getFileName(), ""))
                  .putInt(frame.getLineNumber()));
    }
    if (out.size() > 0) {
      SmallParts.write(parts, PART, out.toBytes());
    }
  }

  /** Gives each failed class its throwing initialiser. None of the program may have loaded yet. */
  static FailedClasses read(ProgramLoader loader, PartSource parts) {
    FailedClasses failed = new FailedClasses(loader);
    if (parts.has(PART)) {
      Decoder in = new Decoder(SmallParts.read(parts, PART), "the failed classes");
      while (in.hasMore()) {
        Failure failure = new Failure(in.getString(), in.getString(), in.getList(() -> frame(in)));
        loader.patch(failure.className(), FailedClasses::withFailingInitialiser);
        failed.failures.add(failure);
      }
    }
    return failed;
  }

  private static StackTraceElement frame(Decoder in) {
    String className = in.getString();
    String method = in.getString();
    String file = in.getString();
    return new StackTraceElement(className, method, file.isEmpty() ? null : file, in.getInt());
  }

  private static byte[] withFailingInitialiser(byte[] classFile) {
    ClassNode node = new ClassNode();
    new ClassReader(classFile).accept(node, 0);
    node.methods.removeIf(method -> method.name.equals("<clinit>"));
    MethodVisitor code = node.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ATHROW);
    code.visitMaxs(1, 0);
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  /** Makes each class fail, and restores the message and trace of the error that the JVM keeps. */
  void failAgain() {
    for (Failure failure : failures) {
      Class<?> type;
      try {
        type = loader.classOf(failure.className());
      } catch (ClassNotFoundException e) {
        throw new RestartRefusedException(
            "class " + failure.className() + " has left the class path: put it back");
      }
      var _ = firstError(type);
      Throwable cause = firstError(type);
      if (cause != null) {
        StackTraces.setMessage(cause, failure.message());
        cause.setStackTrace(failure.trace().toArray(new StackTraceElement[0]));
      }
    }
  }

  /** Uses a class that fails. From the second use on, the cause is the error that the JVM keeps. */
  private static @Nullable Throwable firstError(Class<?> type) {
    try {
      JvmClasses.initialise(type);
      return null;
    } catch (LinkageError e) {
      return e.getCause();
    }
  }
}
