package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import com.esotericsoftware.kryo.unsafe.UnsafeOutput;
import com.esotericsoftware.kryo.util.MapReferenceResolver;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A Kryo for one object graph at a time. Kryo tracks classes and references, and encodes strings,
 * boxes, enums and arrays; every other object goes by {@link SerialRules}.
 */
class GraphKryo extends Kryo {
  private static final int KEPT_OUTPUT_BYTES = 1 << 24;

  private final References references;
  private final List<Validation> validations = new ArrayList<>();
  private UnsafeOutput output = newOutput();
  private @Nullable Object standIn;
  private @Nullable Throwable firstFailure;
  private @Nullable HookOutput hookOutput;
  private @Nullable HookInput hookInput;

  private record Validation(ObjectInputValidation check, int priority) {}

  GraphKryo(ClassLoader loader) {
    this(new References());
    setClassLoader(loader);
  }

  private GraphKryo(References references) {
    super(references);
    this.references = references;
    setRegistrationRequired(false);
    setAutoReset(false);
    register(ClosureSerializer.Closure.class, new SerialRules());
  }

  private static UnsafeOutput newOutput() {
    return new BoundedOutput(BoundedOutput.MAX_BYTES);
  }

  @Override
  @SuppressWarnings("rawtypes") // As Kryo declares it.
  public Serializer getDefaultSerializer(Class type) {
    return type.isArray() || type == Class.class || Enum.class.isAssignableFrom(type)
        ? super.getDefaultSerializer(type)
        : new SerialRules();
  }

  @Override
  public void reset() {
    super.reset();
    forgetGraph();
  }

  /** Resets all but Kryo's own tables. */
  final void forgetGraph() {
    validations.clear();
    standIn = null;
    if (output.getBuffer().length > KEPT_OUTPUT_BYTES) {
      output = newOutput();
    }
  }

  /** How an object's state is laid out. A graph that needs to say so does it here. */
  ClassLevel[] levelsToWrite(SerialForm form, Output out) {
    return form.levels;
  }

  /** The counterpart of {@link #levelsToWrite}. */
  ClassLevel[] levelsToRead(SerialForm form, Input in) {
    return form.levels;
  }

  /** Writes one level of an object in a way of this graph's own, and says whether it did. */
  boolean writeLayout(ClassLevel level, Output out, Object object) {
    return false;
  }

  /** The counterpart of {@link #writeLayout}. */
  boolean readLayout(ClassLevel level, Input in, Object object) {
    return false;
  }

  /**
   * Is told what an object's {@code writeReplace} has returned, before the replacement is written.
   */
  void replaced(Object original, Object replacement) {}

  /**
   * The earlier object that has been written with the state of this replacement, or null if there
   * is none. The replacement has the class of its original.
   */
  @Nullable Object earlierOriginal(Object original, Object replacement) {
    return null;
  }

  /** Writes an object anew, and so that nothing can refer back to it, if this graph is able to. */
  void writeUnshared(Output out, @Nullable Object object) {
    writeClassAndObject(out, object);
  }

  /** Does some work for a class's serial method, and remembers a failure, which it may catch. */
  final <T extends @Nullable Object> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      firstFailure = firstFailure == null ? e : firstFailure;
      throw e;
    }
  }

  /** As {@link #guarded}, for work that has no result. */
  final void guard(Runnable work) {
    guarded(
        () -> {
          work.run();
          return work;
        });
  }

  /** After a failure the stream stands in the middle of an object, and would be misread. */
  final void requireNoFailure() {
    if (firstFailure != null) {
      throw new KryoException(firstFailure);
    }
  }

  /** Has an observer told of each object and its number, as it is first written or is made. */
  void observe(ObjIntConsumer<Object> observer) {
    references.observer = observer;
  }

  UnsafeOutput emptyOutput() {
    output.reset();
    return output;
  }

  void standIn(@Nullable Object object) {
    standIn = object;
  }

  /** The number of the object whose reading has just begun. */
  int newestId() {
    return references.newest;
  }

  /** Lets what is read from now on refer to an object. */
  void identify(int id, @Nullable Object object) {
    references.setReadObject(id, orStandIn(id, object));
  }

  /** What references to the object of this number lead to. */
  final @Nullable Object orStandIn(int id, @Nullable Object object) {
    return id == 0 && standIn != null ? standIn : object;
  }

  HookOutput hookOutput() throws IOException {
    if (hookOutput == null) {
      hookOutput = new HookOutput(this);
    }
    return hookOutput;
  }

  HookInput hookInput() throws IOException {
    if (hookInput == null) {
      hookInput = new HookInput(this);
    }
    return hookInput;
  }

  void validateLater(ObjectInputValidation check, int priority) {
    validations.add(new Validation(check, priority));
  }

  void validate() throws InvalidObjectException {
    validations.sort(Comparator.comparingInt(Validation::priority));
    for (Validation validation : validations.reversed()) {
      validation.check.validateObject();
    }
  }

  @SuppressWarnings("rawtypes") // As Kryo declares them.
  private static final class References extends MapReferenceResolver {
    private static final Object UNFINISHED = new Object();

    int newest;
    @Nullable ObjIntConsumer<Object> observer;

    @Override
    public int addWrittenObject(Object object) {
      int id = super.addWrittenObject(object);
      if (observer != null) {
        observer.accept(object, id);
      }
      return id;
    }

    @Override
    public void setReadObject(int id, @Nullable Object object) {
      super.setReadObject(id, object);
      if (observer != null && object != null && !UNFINISHED.equals(object)) {
        observer.accept(object, id);
      }
    }

    @Override
    public int nextReadId(Class type) {
      newest = super.nextReadId(type);
      setReadObject(newest, UNFINISHED);
      return newest;
    }

    @Override
    public Object getReadObject(Class type, int id) {
      Object object = super.getReadObject(type, id);
      if (UNFINISHED.equals(object)) {
        throw new KryoException(
            "a " + type.getName() + " is rebuilt from its parts, so they cannot refer back to it");
      }
      return object;
    }
  }
}
