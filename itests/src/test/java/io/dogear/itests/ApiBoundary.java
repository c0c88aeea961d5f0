package io.dogear.itests;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import java.util.Collection;
import java.util.Set;

/** Holds if a class shows its users no types but the API's own and the JDK's. */
final class ApiBoundary extends ArchCondition<JavaClass> {
  private final Set<String> apiPackages;

  ApiBoundary(Set<String> apiPackages) {
    super("show users only types of the API and of the JDK");
    this.apiPackages = apiPackages;
  }

  @Override
  public void check(JavaClass type, ConditionEvents events) {
    if (!isApi(type)) {
      return;
    }
    checkTypes(type, type.getName(), type.getSuperclass().stream().toList(), events);
    checkTypes(type, type.getName(), type.getInterfaces(), events);
    checkTypes(type, type.getName(), type.getTypeParameters(), events);
    for (JavaMember member : type.getMembers()) {
      if (isVisible(member) && !member.getModifiers().contains(SYNTHETIC)) {
        checkTypes(type, member.getFullName(), member.getAllInvolvedRawTypes(), events);
        if (member instanceof JavaCodeUnit method) {
          checkTypes(type, member.getFullName(), method.getExceptionTypes(), events);
        }
      }
    }
  }

  private void checkTypes(
      JavaClass owner, String where, Collection<? extends JavaType> types, ConditionEvents events) {
    for (JavaType type : types) {
      for (JavaClass shown : type.getAllInvolvedRawTypes()) {
        if (!mayShow(owner, shown.getBaseComponentType())) {
          events.add(SimpleConditionEvent.violated(owner, where + " shows " + shown.getName()));
        }
      }
    }
  }

  private boolean mayShow(JavaClass owner, JavaClass shown) {
    return shown.isPrimitive()
        || shown.getName().startsWith("java.")
        || isApi(shown)
        || (owner.getPackageName().equals("io.dogear.testkit")
            && shown.getName().startsWith("org.junit."));
  }

  private boolean isApi(JavaClass type) {
    return apiPackages.contains(type.getPackageName())
        && isVisible(type)
        && type.getEnclosingClass().map(this::isApi).orElse(true);
  }

  private static boolean isVisible(HasModifiers element) {
    return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
  }
}
