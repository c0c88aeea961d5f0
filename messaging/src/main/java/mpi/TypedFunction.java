package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.reduce.UserOperator;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A program's reduction function, bound to the datatype that it is told about. */
final class TypedFunction implements UserOperator {
  private Object function = this;
  private Datatype type = MPI.BYTE;

  TypedFunction() {}

  /** The function is a {@link UserFunction} or a {@link User_function}. */
  TypedFunction(Object function, Datatype type) {
    this.function = function;
    this.type = type;
  }

  boolean isFor(Datatype type) {
    return this.type == type;
  }

  @Override
  public Object newBuffer(Object like, int bytes) {
    Primitive element = function instanceof UserFunction ? type.openMpiElement() : type.element();
    if (element == Primitive.OBJECT && like instanceof Object[]) {
      return Array.newInstance(like.getClass().getComponentType(), bytes);
    }
    boolean array =
        function instanceof User_function
            || element == Primitive.OBJECT
            || element == Primitive.BOOLEAN;
    return array ? BufferArguments.newArray(element, bytes) : ByteBuffer.allocate(bytes);
  }

  @Override
  public void apply(Object in, Object inout, int originBytes, int count) {
    if (function instanceof User_function mpiJava) {
      int offset = originBytes / type.element().bytes();
      mpiJava.Call(in, offset, inout, offset, count, type);
    } else if (in instanceof ByteBuffer bytes) {
      ByteBuffer result = items((ByteBuffer) inout, originBytes, count);
      ((UserFunction) function).call(items(bytes, originBytes, count), result, count, type);
    } else {
      ((UserFunction) function).call(in, inout, count, type);
    }
  }

  /** Exactly the items, since functions often go by the length of what they are given. */
  private ByteBuffer items(ByteBuffer all, int originBytes, int count) {
    TypeMap map = type.layout();
    long last = Math.max(map.extent(), map.trueLowerBound() + map.trueExtent());
    long bytes = Math.min((count - 1) * map.extent() + last, all.capacity() - originBytes);
    return all.slice(originBytes, (int) bytes).order(ByteOrder.nativeOrder());
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(function, "function");
    out.writeReference(type, "datatype");
  }

  @Override
  public void loadRecord(RecordReader in) {
    function = in.read(Object.class);
    type = in.read(Datatype.class);
  }
}
