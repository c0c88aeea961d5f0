package io.dogear.image.jdk.invoke;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.loader.BuildMapping;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.List;

/** Saves the method, constructor or field at the bottom of a method handle by its name. */
public final class MemberNameAdapter extends Adapter {
  private static final String MEMBER = "java.lang.invoke.MemberName";
  private static final int TRUSTED_MODES = -1;

  public MemberNameAdapter() {
    super("member-name/1", MEMBER);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Member member = (Member) object;
    Class<?> owner = member.getDeclaringClass();
    out.writeReference(owner, "class");
    out.writeBoolean(JdkInternals.isInitialised(owner));
    out.writeString(member.getName());
    out.writeInt((Byte) call("getReferenceKind", member));
    out.writeInt(JdkInternals.get(member, "flags", Integer.class));
    out.writeBoolean((Boolean) call("isResolved", member));
    if (call("getType", member) instanceof MethodType type) {
      out.writeReference(type.returnType(), "type");
      Records.writeAll(out, type.parameterList(), "type");
    } else {
      out.writeReference(call("getType", member), "type");
    }
  }

  @Override
  public Object create(Class<?> memberClass, RecordReader in) {
    Class<?> owner = in.read(Class.class);
    // A handle whose class was initialised does not check that again.
    if (in.readBoolean()) {
      UNSAFE.ensureClassInitialized(owner);
    }
    String name = BuildMapping.memberName(owner, in.readString());
    byte kind = (byte) in.readInt();
    int flags = in.readInt();
    boolean resolved = in.readBoolean();
    Class<?> result = in.read(Class.class);
    Object type =
        kind <= MethodHandleInfo.REF_putStatic ? result : methodType(result, parameters(in));
    Object member = JdkInternals.allocate(memberClass);
    JdkInternals.set(member, "clazz", owner);
    JdkInternals.set(member, "name", name);
    JdkInternals.set(member, "type", type);
    JdkInternals.set(member, "flags", flags);
    JdkInternals.set(member, "resolution", member);
    return resolved ? resolve(member, kind, flags) : member;
  }

  private static Object resolve(Object member, byte kind, int flags) {
    Object factory = requireNonNull(JdkMethods.callStatic(MEMBER, "getFactory"));
    Object found =
        JdkMethods.call(
            factory.getClass(), "resolveOrNull", factory, kind, member, null, TRUSTED_MODES);
    if (found == null) {
      Member named = (Member) member;
      throw new RestartRefusedException(
          "the checkpoint holds a method handle of %s.%s, which is gone; resume with the class path and the JDK that wrote it"
              .formatted(named.getDeclaringClass().getName(), named.getName()));
    }
    // A constructor has two forms, one that allocates and one that does not.
    if (((Member) found).getName().equals("<init>")) {
      JdkInternals.set(found, "flags", flags);
    }
    return found;
  }

  private static List<Class<?>> parameters(RecordReader in) {
    List<Class<?>> types = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      types.add(in.read(Class.class));
    }
    return types;
  }

  private static Object call(String method, Object member) {
    return requireNonNull(JdkMethods.call(member.getClass(), method, member));
  }
}
