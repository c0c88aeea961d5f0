package io.dogear.image.stack;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.RETURN;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.jdk.frames.JdkMethodCopy;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.jdk.invoke.LambdaFormCode;
import io.dogear.image.loader.MethodScanner;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.CallNumbers;
import io.dogear.image.stack.code.FrameLayout;
import io.dogear.image.stack.code.ReentryCursor;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A frame of an adapted method handle, such as one that converts its target's result or catches its
 * exception. It resumes in a copy of its {@link LambdaFormCode}.
 */
final class HandleFrame implements Stateful {
  /** For each class of a form, the places in it that frames have waited at, by their offsets. */
  private static final ClassValue<Map<Integer, Place>> PLACES =
      new ClassValue<>() {
        @Override
        protected Map<Integer, Place> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /**
   * A call in the code of a form.
   *
   * @param isLast whether nothing is left but to return the call's result
   */
  private record Place(Object form, long checksum, FrameLayout layout, boolean isLast) {}

  private @Nullable StackFrame running;
  private @Nullable Place place;
  private @Nullable SavedFrame values;
  private @Nullable Object form;
  private @Nullable JdkMethodCopy copy;
  private long checksum;
  private int call;

  /**
   * The record of a running frame of a form's class, or null if the frame only passes a result on.
   */
  static @Nullable HandleFrame of(StackFrame frame, Object form, ProgramLoader loader) {
    Place place =
        PLACES
            .get(frame.getDeclaringClass())
            .computeIfAbsent(frame.getByteCodeIndex(), _ -> analyse(frame, form, loader));
    return place.isLast ? null : at(place, frame);
  }

  /** Whether a frame is the copy that resumes this one, and has come back from the saved call. */
  boolean hasGoneOnIn(StackFrame frame) {
    return copy != null
        && copy.runsIn(frame)
        && copy.callAt(frame.getByteCodeIndex()) != CallNumbers.ENTRY;
  }

  /** The record of the frame in which this one {@linkplain #hasGoneOnIn has gone on}. */
  HandleFrame goneOn(StackFrame frame, ProgramLoader loader) {
    int now = requireNonNull(copy).callAt(frame.getByteCodeIndex());
    return at(analyse(requireNonNull(form), now, frame.getDeclaringClass(), loader), frame);
  }

  private static HandleFrame at(Place place, StackFrame frame) {
    HandleFrame saved = new HandleFrame();
    saved.running = frame;
    saved.place = place;
    return saved;
  }

  private static Place analyse(StackFrame frame, Object form, ProgramLoader loader) {
    LambdaFormCode running = LambdaFormCode.of(form);
    int call =
        CallNumbers.at(
            running.bytes(), running.method(), running.descriptor(), frame.getByteCodeIndex());
    return analyse(LambdaFormCode.shared(form), call, frame.getDeclaringClass(), loader);
  }

  private static Place analyse(Object shared, int call, Class<?> owner, ProgramLoader loader) {
    if (call == CallNumbers.NONE) {
      throw new RetryAtNextCallException("a method handle is not at a call of a method");
    }

    LambdaFormCode code = LambdaFormCode.of(shared);
    FrameLayout layout = FrameLayout.of(siteIn(code, call), owner, code.bytes(), loader);
    return new Place(
        shared, checksumOf(code), layout, layout.slots().isEmpty() && endsAfter(call, code));
  }

  /** Whether the only instruction that runs after a call returns that call's result. */
  private static boolean endsAfter(int call, LambdaFormCode code) {
    MethodNode method = new MethodNode(0, code.method(), code.descriptor(), null, null);
    new MethodScanner(code.bytes())
        .scan(code.method(), code.descriptor(), method, ClassReader.SKIP_FRAMES);
    AbstractInsnNode node = method.instructions.getFirst();
    for (int calls = 0; calls <= call; node = node.getNext()) {
      calls += node instanceof MethodInsnNode ? 1 : 0;
    }
    while (node.getOpcode() < 0 || node.getOpcode() == GOTO) {
      node = node instanceof JumpInsnNode jump ? jump.label : node.getNext();
    }
    return method.tryCatchBlocks.isEmpty()
        && node.getOpcode() >= IRETURN
        && node.getOpcode() <= RETURN;
  }

  private static CallLocation siteIn(LambdaFormCode code, int call) {
    return new CallLocation(LambdaFormCode.FORM, code.method(), code.descriptor(), call);
  }

  private static long checksumOf(LambdaFormCode code) {
    CRC32C sum = new CRC32C();
    sum.update(code.bytes());
    return sum.getValue();
  }

  /** Takes the frame's values, and says whether the compiler may have hidden an object in them. */
  boolean read() {
    if (running == null) {
      return false;
    }
    Place at = requireNonNull(place);
    LiveFrame live = new LiveFrame(running);
    SavedFrame read = new SavedFrame(at.layout, live, null, List.of());
    values = read;
    form = at.form;
    checksum = at.checksum;
    call = at.layout.site().call();
    return live.isCompiled()
        && at.layout.slots().stream()
            .anyMatch(
                slot ->
                    slot.kind() == FrameLayout.Kind.REFERENCE
                        && read.referenceAt(slot.position()) == null);
  }

  /**
   * Adds the frame's remaining work to a handle of {@link ResumeHandles#TYPE} that ends its call.
   */
  MethodHandle around(MethodHandle target, ProgramLoader loader)
      throws ReflectiveOperationException {
    LambdaFormCode code = LambdaFormCode.of(requireNonNull(form));
    copy = JdkMethodCopy.of(siteIn(code, call), code, loader);
    MethodType type =
        ResumeHandles.TYPE.insertParameterTypes(0, MethodHandle.class, MethodHandle.class);
    return MethodHandles.insertArguments(
        MethodHandles.lookup().bind(this, "enter", type), 0, copy.handle(), target);
  }

  /** Runs the copy with a cursor over this frame alone, whose next frame is the given call. */
  @Nullable Object enter(
      MethodHandle entry, MethodHandle target, @Nullable Object self, ReentryCursor outer)
      throws Throwable {
    SavedFrame frame = requireNonNull(values);
    MethodHandle next =
        MethodHandles.dropArguments(
            MethodHandles.insertArguments(target, 1, outer), 1, ReentryCursor.class);
    ReentryCursor cursor =
        new ReentryCursor() {
          @Override
          public long longAt(int position) {
            return frame.bitsAt(position);
          }

          @Override
          public @Nullable Object objectAt(int position) {
            return frame.referenceAt(position);
          }

          @Override
          public MethodHandle next() {
            return next;
          }

          @Override
          public @Nullable Object self() {
            return self;
          }
        };
    return (Object) entry.invokeExact((Object) null, (Object) cursor);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(form, "a running method handle");
    out.writeLong(checksum);
    out.writeInt(call);
    requireNonNull(values).saveAs(out, "a running method handle");
  }

  @Override
  public void loadRecord(RecordReader in) {
    form = in.read(Object.class);
    checksum = in.readLong();
    call = in.readInt();
    values = SavedFrame.load(in);
  }

  @Override
  public void recordLoaded() {
    if (checksumOf(LambdaFormCode.of(requireNonNull(form))) != checksum) {
      throw new RestartRefusedException(
          "a thread was saved inside a method handle, whose code is different in this build of the JDK: use the build that took the checkpoint, or start again with --fresh");
    }
  }
}
