package io.dogear.image.jdk.invoke;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.JdkConstants;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SwitchPoint;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;

/**
 * Saves what {@code java.lang.invoke} builds from direct method handles: bound and adapted handles,
 * call sites, switch points and lookups. These are copied field by field, less their caches. Only
 * their {@linkplain MemberNameAdapter members} and their forms' code belong to one JVM.
 */
public final class ComposedHandleAdapter extends Adapter {
  private static final String PACKAGE = "java.lang.invoke.";

  /** The classes that are saved here, with their subclasses. */
  private static final List<String> CLASSES =
      List.of(
          "BoundMethodHandle",
          "DelegatingMethodHandle",
          "DirectMethodHandle",
          "CallSite",
          "SwitchPoint",
          "MethodHandles$Lookup",
          "LambdaForm",
          "LambdaForm$Name",
          "LambdaForm$NamedFunction",
          "MethodHandleImpl$LoopClauses",
          "MethodHandleImpl$CasesHolder",
          "IndirectVarHandle",
          "VarForm",
          "VarHandle$AccessDescriptor");

  /** Caches, and what {@link #loadContents} sets. */
  private static final Set<String> NOT_COPIED =
      Set.of(
          "asTypeCache",
          "asTypeSoftCache",
          "asCollectorCache",
          "customizationCount",
          "updateInProgress",
          "cachedProtectionDomain",
          "vmentry",
          "isCompiled",
          "transformCache",
          "methodHandleTable",
          "methodTypeTable",
          "form",
          "fieldOffset",
          "staticOffset");

  // Reflection hides these two fields.
  private static final long LOOKUP_CLASS =
      UNSAFE.objectFieldOffset(MethodHandles.Lookup.class, "lookupClass");
  private static final long LOOKUP_MODES =
      UNSAFE.objectFieldOffset(MethodHandles.Lookup.class, "allowedModes");

  public ComposedHandleAdapter() {
    super("composed-handle/1", CLASSES.stream().map(PACKAGE::concat).toArray(String[]::new));
  }

  @Override
  public boolean takes(Object object) {
    return !isConstant(object);
  }

  /** Whether the JDK knows an object by its identity, so that it must be saved by name. */
  private static boolean isConstant(Object object) {
    if (object instanceof MethodHandle) {
      // A switch point is valid as long as its target is one of these constants.
      JdkConstants _ = JdkConstants.of(SwitchPoint.class);
      Field holder = JdkConstants.of(object.getClass()).holder(object);
      return holder != null && holder.getDeclaringClass() == SwitchPoint.class;
    }
    if (object.getClass().getName().equals(PACKAGE + "VarForm")
        && FieldOffsets.reference(object, "implClass") instanceof Class<?> owner) {
      JdkConstants _ = JdkConstants.of(owner);
      return JdkConstants.of(object.getClass()).holder(object) != null;
    }
    return false;
  }

  @Override
  public boolean copies(Field field) {
    return !ClassOrigin.isJdk(field.getDeclaringClass()) || !NOT_COPIED.contains(field.getName());
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    if (object instanceof MethodHandles.Lookup lookup) {
      out.writeReference(lookup.lookupClass(), "its class");
      out.writeInt(UNSAFE.getInt(lookup, LOOKUP_MODES));
    } else if (object instanceof MethodHandle) {
      out.writeReference(
          LambdaFormCode.shared(requireNonNull(FieldOffsets.reference(object, "form"))), "form");
    }
  }

  /** A handle works from here on, since the hash codes of the program's keys may call it. */
  @Override
  public void loadContents(Object object, RecordReader in) {
    if (object instanceof MethodHandles.Lookup) {
      RawFields.setReference(object, LOOKUP_CLASS, in.read(Class.class));
      UNSAFE.putInt(object, LOOKUP_MODES, in.readInt());
    } else if (object instanceof MethodHandle) {
      Class<?> formClass = JdkInternals.type(LambdaFormCode.FORM);
      Object form = in.read(formClass);
      JdkMethods.call(formClass, "prepare", form);
      RawFields.setReference(object, FieldOffsets.offset(MethodHandle.class, "form"), form);
      switch (object.getClass().getName()) {
        case PACKAGE + "DirectMethodHandle$Accessor" ->
            UNSAFE.putInt(
                object,
                FieldOffsets.offset(object.getClass(), "fieldOffset"),
                (int) offsetOf(object, "objectFieldOffset"));
        case PACKAGE + "DirectMethodHandle$StaticAccessor" ->
            UNSAFE.putLong(
                object,
                FieldOffsets.offset(object.getClass(), "staticOffset"),
                offsetOf(object, "staticFieldOffset"));
        default -> {}
      }
    }
  }

  private static long offsetOf(Object accessor, String query) {
    Object member = FieldOffsets.reference(accessor, "member");
    return (Long)
        requireNonNull(JdkMethods.callStatic(PACKAGE + "MethodHandleNatives", query, member));
  }
}
