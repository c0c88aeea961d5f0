package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.unsafe.UnsafeOutput;
import java.io.InvalidObjectException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Encodes some objects as one graph: a version, their number, and Kryo's stream. See
 * docs/formats/objects.md.
 */
public final class ObjectCodec {
  /** Is no longer written, but may be in flight in a checkpoint. */
  private static final byte PLAIN_KRYO = 1;

  private static final byte VERSION = 2;
  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  /**
   * The Kryo to reuse. It is taken out while in use, since a class's own methods may encode too,
   * and is not put back after a failure.
   */
  private static final AtomicReference<@Nullable GraphKryo> IDLE = new AtomicReference<>();

  private ObjectCodec() {}

  /** The objects and all that they reach. */
  public static byte[] encode(@Nullable Object[] objects) {
    GraphKryo graph = take(VERSION);
    try {
      UnsafeOutput out = graph.emptyOutput();
      out.writeByte(VERSION);
      out.writeInt(objects.length);
      for (Object object : objects) {
        graph.writeClassAndObject(out, object);
      }
      byte[] encoded = out.toBytes();
      giveBack(graph);
      return encoded;
    } catch (RuntimeException | StackOverflowError e) {
      throw failure("send", e);
    }
  }

  /** The number of objects, without decoding them. */
  public static int count(byte[] encoded) {
    if (encoded.length >= HEADER_BYTES && (encoded[0] == VERSION || encoded[0] == PLAIN_KRYO)) {
      int count = ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN).getInt(1);
      if (count >= 0 && count <= encoded.length - HEADER_BYTES) {
        return count;
      }
    }
    throw new ObjectCodecException("the message does not hold objects of version 1 or 2", null);
  }

  /**
   * New objects, of classes from the thread's context class loader.
   *
   * @param standIn if not null, what references back to the first object lead to instead
   */
  public static @Nullable Object[] decode(byte[] encoded, @Nullable Object standIn) {
    @Nullable Object[] objects = new Object[count(encoded)];
    GraphKryo graph = take(encoded[0]);
    try {
      var in = new BoundedInput(encoded, HEADER_BYTES, encoded.length);
      graph.standIn(standIn);
      for (int i = 0; i < objects.length; i++) {
        objects[i] = graph.readClassAndObject(in);
      }
      in.requireEnd();
      graph.validate();
      giveBack(graph);
      return objects;
    } catch (InvalidObjectException | RuntimeException | StackOverflowError e) {
      throw failure("receive", e);
    }
  }

  static ClassLoader contextLoader() {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return context == null ? ClassLoader.getSystemClassLoader() : context;
  }

  @SuppressWarnings("ReferenceEquality") // Class loaders have only identity.
  private static GraphKryo take(byte version) {
    ClassLoader loader = contextLoader();
    GraphKryo idle = IDLE.getAndSet(null);
    if (idle != null
        && idle.getClassLoader() == loader
        && idle instanceof MessageGraph == (version == VERSION)) {
      return idle;
    }
    return version == VERSION ? new MessageGraph(loader) : new GraphKryo(loader);
  }

  private static void giveBack(GraphKryo graph) {
    graph.reset();
    IDLE.setRelease(graph);
  }

  static ObjectCodecException failure(String verb, Throwable thrown) {
    Throwable cause = thrown;
    while (cause instanceof KryoException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof StackOverflowError) {
      return new ObjectCodecException(
          "cannot "
              + verb
              + " the objects: their chain of references is too long for the thread's stack; put"
              + " them in an array or a collection, or give the ranks a larger stack with -J-Xss",
          null);
    }
    Object reason = cause instanceof KryoException ? cause.getMessage() : cause;
    return new ObjectCodecException("cannot " + verb + " the objects: " + reason, cause);
  }
}
