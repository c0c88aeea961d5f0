package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.Placeholders;
import io.dogear.image.loader.BuildMapping;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;

/** Saves reflected fields, methods, constructors and record components by their names. */
final class MemberAdapter extends Adapter {
  static final long ACCESSIBLE = UNSAFE.objectFieldOffset(AccessibleObject.class, "override");

  MemberAdapter() {
    super("member/1", Field.class, Method.class, Constructor.class, RecordComponent.class);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Member member = object instanceof RecordComponent part ? part.getAccessor() : (Member) object;
    out.writeReference(member.getDeclaringClass(), "class");
    out.writeString(member.getName());
    out.writeBoolean(UNSAFE.getBoolean(member, ACCESSIBLE));
    if (object instanceof Executable executable) {
      Records.writeAll(out, List.of(executable.getParameterTypes()), "type");
    }
    if (object instanceof Method method) {
      out.writeReference(method.getReturnType(), "type");
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Class<?> owner = in.read(Class.class);
    String name = BuildMapping.memberName(owner, in.readString());
    boolean accessible = in.readBoolean();
    try {
      Object found = find(type, owner, name, in);
      AccessibleObject member =
          found instanceof RecordComponent part ? part.getAccessor() : (AccessibleObject) found;
      UNSAFE.putBoolean(member, ACCESSIBLE, accessible);
      return found;
    } catch (ReflectiveOperationException e) {
      if (ClassOrigin.isDogear(owner) || Placeholders.isOne(owner)) {
        return Placeholders.newMember(type);
      }
      throw Signatures.gone(owner, name);
    }
  }

  private static Object find(Class<?> type, Class<?> owner, String name, RecordReader in)
      throws ReflectiveOperationException {
    if (type == Field.class) {
      return owner.getDeclaredField(name);
    } else if (type == Constructor.class) {
      return owner.getDeclaredConstructor(Signatures.read(in));
    } else if (type == RecordComponent.class) {
      for (RecordComponent part : owner.getRecordComponents()) {
        if (part.getName().equals(name)) {
          return part;
        }
      }
      throw new NoSuchFieldException(name);
    }
    Class<?>[] parameters = Signatures.read(in);
    Class<?> result = in.read(Class.class);
    for (Method method : owner.getDeclaredMethods()) {
      if (method.getName().equals(name)
          && method.getReturnType() == result
          && Arrays.equals(method.getParameterTypes(), parameters)) {
        return method;
      }
    }
    throw new NoSuchMethodException(name);
  }
}
