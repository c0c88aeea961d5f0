package io.dogear.image.jdk.adapter;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.loader.BuildMapping;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Saves method types, direct method handles, and the handles of fields and array elements. */
final class HandleAdapter extends Adapter {
  private static final int METHOD_TYPE = 1;
  private static final int METHOD = 2;
  private static final int FIELD = 3;
  private static final int STATIC_FIELD = 4;
  private static final int ELEMENT = 5;
  private static final int BYTE_ARRAY_VIEW = 6;
  private static final int BYTE_BUFFER_VIEW = 7;

  HandleAdapter() {
    super("handle/1", MethodType.class, MethodHandle.class, VarHandle.class);
  }

  /** The {@link io.dogear.image.jdk.invoke.ComposedHandleAdapter} takes what this one leaves. */
  @Override
  public boolean takes(Object object) {
    return switch (object) {
      case MethodHandle handle -> isDirect(handle);
      default -> !object.getClass().getName().equals("java.lang.invoke.IndirectVarHandle");
    };
  }

  private static boolean isDirect(MethodHandle handle) {
    if (!(Boolean) requireNonNull(JdkMethods.call(MethodHandle.class, "isCrackable", handle))
        || !handle
            .asFixedArity()
            .getClass()
            .getName()
            .startsWith("java.lang.invoke.DirectMethodHandle")) {
      return false;
    }
    Member member =
        (Member) requireNonNull(FieldOffsets.reference(handle.asFixedArity(), "member"));
    try {
      // No lookup gives the JDK's own links between handles, or a constructor for another class.
      return !member.getDeclaringClass().getPackageName().equals("java.lang.invoke")
          && !(member.getName().equals("<init>")
              && handle.type().returnType() != member.getDeclaringClass())
          && JdkInternals.trustedLookup().revealDirect(handle).getReferenceKind()
              != MethodHandleInfo.REF_invokeSpecial;
    } catch (IllegalArgumentException boundToItsCaller) {
      return false;
    }
  }

  @Override
  public void save(Object object, RecordWriter out) {
    switch (object) {
      case MethodType type -> {
        out.writeInt(METHOD_TYPE);
        writeType(type, out);
      }
      case MethodHandle handle -> saveMethod(handle, out);
      default -> saveVariable((VarHandle) object, out);
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int tag = in.readInt();
    if (tag == METHOD_TYPE) {
      return readType(in);
    }
    Class<?> owner = in.read(Class.class);
    String name = BuildMapping.memberName(owner, in.readString());
    try {
      if (tag == METHOD) {
        MethodHandle handle = findMethod(owner, name, in.readInt(), readType(in));
        return handle.withVarargs(in.readBoolean());
      }
      VarHandle handle = findVariable(tag, owner, name, in.read(Class.class));
      return in.readBoolean() ? handle.withInvokeExactBehavior() : handle;
    } catch (ReflectiveOperationException e) {
      throw Signatures.gone(owner, name);
    }
  }

  private static void saveMethod(MethodHandle handle, RecordWriter out) {
    MethodHandleInfo info = JdkInternals.trustedLookup().revealDirect(handle);
    int kind = info.getReferenceKind();

    boolean hasReceiver =
        kind == MethodHandleInfo.REF_invokeVirtual
            || kind == MethodHandleInfo.REF_invokeInterface
            || kind == MethodHandleInfo.REF_getField
            || kind == MethodHandleInfo.REF_putField;
    out.writeInt(METHOD);
    out.writeReference(
        hasReceiver ? handle.type().parameterType(0) : info.getDeclaringClass(), "class");
    out.writeString(info.getName());
    out.writeInt(kind);
    writeType(info.getMethodType(), out);
    out.writeBoolean(handle.isVarargsCollector());
  }

  private static MethodHandle findMethod(Class<?> owner, String name, int kind, MethodType type)
      throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = JdkInternals.trustedLookup();
    return switch (DirectMethodHandleDesc.Kind.valueOf(kind)) {
      case GETTER -> lookup.findGetter(owner, name, type.returnType());
      case SETTER -> lookup.findSetter(owner, name, type.lastParameterType());
      case STATIC_GETTER -> lookup.findStaticGetter(owner, name, type.returnType());
      case STATIC_SETTER -> lookup.findStaticSetter(owner, name, type.lastParameterType());
      case STATIC -> lookup.findStatic(owner, name, type);
      case CONSTRUCTOR -> lookup.findConstructor(owner, type.changeReturnType(void.class));
      default -> lookup.findVirtual(owner, name, type);
    };
  }

  private static void saveVariable(VarHandle handle, RecordWriter out) {
    String form = handle.getClass().getName();
    List<Class<?>> coordinates = handle.coordinateTypes();
    if (form.contains("VarHandleByteArrayAs")) {
      boolean big =
          JdkInternals.UNSAFE.getBoolean(handle, FieldOffsets.offset(handle.getClass(), "be"));
      out.writeInt(coordinates.getFirst().isArray() ? BYTE_ARRAY_VIEW : BYTE_BUFFER_VIEW);
      out.writeReference(handle.varType().arrayType(), "type");
      out.writeString(big ? "big" : "little");
    } else if (coordinates.size() == 1) {
      out.writeInt(FIELD);
      out.writeReference(coordinates.getFirst(), "class");
      out.writeString(instanceField(handle).getName());
    } else {
      VarHandle.VarHandleDesc description =
          handle.describeConstable().orElseThrow(() -> declined("a VarHandle of a hidden class"));
      out.writeInt(coordinates.isEmpty() ? STATIC_FIELD : ELEMENT);
      out.writeReference(
          coordinates.isEmpty() ? staticOwner(handle) : coordinates.getFirst(), "class");
      out.writeString(description.constantName());
    }
    out.writeReference(handle.varType(), "type");
    out.writeBoolean(handle.hasInvokeExactBehavior());
  }

  /** The JDK's own description of a handle fails if the receiver inherits the field. */
  private static Field instanceField(VarHandle handle) {
    long offset =
        JdkInternals.UNSAFE.getLong(handle, FieldOffsets.offset(handle.getClass(), "fieldOffset"));
    for (Class<?> c = handle.coordinateTypes().getFirst(); c != null; c = c.getSuperclass()) {
      for (Field field : c.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && JdkInternals.UNSAFE.objectFieldOffset(field) == offset) {
          return field;
        }
      }
    }
    throw declined("a VarHandle of a field that reflection hides");
  }

  private static @Nullable Object staticOwner(VarHandle handle) {
    boolean lazy = handle.getClass().getName().endsWith("LazyInitializingVarHandle");
    return FieldOffsets.reference(handle, lazy ? "refc" : "declaringClass");
  }

  private static VarHandle findVariable(int tag, Class<?> owner, String name, Class<?> type)
      throws ReflectiveOperationException {
    ByteOrder order = name.equals("big") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return switch (tag) {
      case FIELD -> JdkInternals.trustedLookup().findVarHandle(owner, name, type);
      case STATIC_FIELD -> JdkInternals.trustedLookup().findStaticVarHandle(owner, name, type);
      case ELEMENT -> MethodHandles.arrayElementVarHandle(owner);
      case BYTE_ARRAY_VIEW -> MethodHandles.byteArrayViewVarHandle(owner, order);
      case BYTE_BUFFER_VIEW -> MethodHandles.byteBufferViewVarHandle(owner, order);
      default -> throw new IllegalArgumentException("there is no kind of handle " + tag);
    };
  }

  private static void writeType(MethodType type, RecordWriter out) {
    out.writeReference(type.returnType(), "type");
    Records.writeAll(out, type.parameterList(), "type");
  }

  private static MethodType readType(RecordReader in) {
    return MethodType.methodType(in.read(Class.class), Signatures.read(in));
  }

  private static CheckpointDeclinedException declined(String thing) {
    return new CheckpointDeclinedException(
        thing + "; make it where it is used, or anew in an org.crac.Resource");
  }
}
