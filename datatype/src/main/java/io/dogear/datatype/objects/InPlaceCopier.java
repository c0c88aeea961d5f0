package io.dogear.datatype.objects;

import io.dogear.datatype.jdk.SentField;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Gives an existing object the state of a received one. */
public final class InPlaceCopier {
  /** Classes of the JDK that are mutable and whose parts never point back at them. */
  private static final Set<Class<?>> MUTABLE =
      Set.of(
          Object.class,
          Number.class,
          StringBuilder.class,
          StringBuffer.class,
          BitSet.class,
          Date.class,
          Random.class);

  private static final ClassValue<Boolean> IMMUTABLE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return !type.isArray() && !isContainer(type) && !hasMutableState(type);
        }
      };

  private InPlaceCopier() {}

  /** Whether an object's class shows that it cannot be filled. */
  public static boolean isImmutable(Object object) {
    return IMMUTABLE.get(object.getClass());
  }

  private static Class<?> platformBase(Class<?> type) {
    return SerialForm.isPlatform(type) ? type : platformBase(type.getSuperclass());
  }

  /** Whether it is, or extends, one of the JDK's own collections or maps. */
  private static boolean isContainer(Class<?> type) {
    Class<?> base = platformBase(type);
    return isCollectionOrMap(base) && !Modifier.isAbstract(base.getModifiers());
  }

  private static boolean isCollectionOrMap(Class<?> type) {
    return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  private static boolean hasMutableState(Class<?> type) {
    Class<?> base = platformBase(type);
    boolean fillable =
        MUTABLE.contains(base)
            || isCollectionOrMap(base)
            || base.getPackageName().equals("java.util.concurrent.atomic");
    return fillable
        && !type.isHidden()
        && !fields(type).stream().allMatch(InPlaceCopier::isConstant);
  }

  private static boolean isConstant(Field field) {
    Class<?> type = field.getType();
    boolean value =
        type.isPrimitive()
            || type.isEnum()
            || type.isRecord()
            || type == String.class
            || (type.getSuperclass() == Number.class && type.getPackageName().equals("java.lang"));
    return value && Modifier.isFinal(field.getModifiers());
  }

  /** The fields to copy: a transient one only if its class restores it from the message. */
  private static List<Field> fields(Class<?> type) {
    SerialForm form = SerialForm.of(type);
    boolean restoresItself = form.external || form.readResolve != null;
    for (ClassLevel level : form.levels) {
      restoresItself |= level.readObject != null;
    }
    List<Field> fields = new ArrayList<>();
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (SerialForm.isPlatform(c) && isCollectionOrMap(c)) {
        break;
      }
      for (Field field : c.getDeclaredFields()) {
        int modifiers = field.getModifiers();
        boolean sent = form.sends(c) && !Modifier.isTransient(modifiers);
        if (!Modifier.isStatic(modifiers) && (sent || restoresItself)) {
          fields.add(field);
        }
      }
    }
    return fields;
  }

  /** Fills the target from the one encoded object. It is untouched unless that could be decoded. */
  public static void fill(Object target, byte[] encoded) {
    Object received = ObjectCodec.decode(encoded, target)[0];
    Class<?> type = target.getClass();
    if (received == null || !fits(received, target)) {
      throw refusal(target, received == null ? "null" : "a " + describe(received));
    }
    if (type.isArray()) {
      System.arraycopy(received, 0, target, 0, Array.getLength(target));
      return;
    }
    if (isContainer(type)) {
      replaceContents(target, received);
    }
    if (received.getClass() == type) {
      for (Field field : fields(type)) {
        new SentField(field).copy(received, target);
      }
    }
  }

  private static boolean fits(Object received, Object target) {
    Class<?> type = target.getClass();
    if (isContainer(type) && SerialForm.isPlatform(type)) {
      return (target instanceof Map && received instanceof Map)
          || (target instanceof Set && received instanceof Set)
          || (target instanceof List && received instanceof List)
          || received.getClass() == type;
    }
    return received.getClass() == type
        && (!type.isArray() || Array.getLength(received) == Array.getLength(target));
  }

  @SuppressWarnings("unchecked") // The receiver's element types are erased, as the sender's are.
  private static void replaceContents(Object target, Object received) {
    try {
      if (target instanceof Map<?, ?> map) {
        map.clear();
        ((Map<Object, Object>) map).putAll((Map<?, ?>) received);
      } else if (target instanceof List<?> list && list.size() == ((List<?>) received).size()) {
        Collections.copy((List<Object>) list, (List<?>) received);
      } else {
        ((Collection<?>) target).clear();
        ((Collection<Object>) target).addAll((Collection<?>) received);
      }
    } catch (UnsupportedOperationException e) {
      throw refusal(target, "other contents, since it is immutable or of a fixed size");
    } catch (RuntimeException e) {
      throw refusal(target, "these contents: " + e);
    }
  }

  private static String describe(Object object) {
    String name = object.getClass().getTypeName();
    return object.getClass().isArray() ? name + " of length " + Array.getLength(object) : name;
  }

  private static ObjectCodecException refusal(Object target, String received) {
    return new ObjectCodecException(
        "a %s cannot be filled in place with %s; receive into an array of length one"
            .formatted(describe(target), received),
        null);
  }
}
