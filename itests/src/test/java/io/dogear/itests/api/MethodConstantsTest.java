package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import mpi.MPI;
import org.junit.jupiter.api.Test;

/** A public method that passed another method's constant could get the other dialect's rules. */
class MethodConstantsTest {
  private static final Set<String> ENUMS = Set.of("mpi/OpenMpi", "mpi/MpiJava");

  @Test
  void eachPublicMethodPassesTheConstantOfItsOwnName() throws IOException {
    int checked = 0;
    List<String> others = new ArrayList<>();
    for (String owner : owners()) {
      for (MethodModel method : methodsOf(owner)) {
        if (method.flags().has(AccessFlag.PUBLIC) && method.code().isPresent()) {
          for (CodeElement element : method.code().orElseThrow()) {
            if (element instanceof FieldInstruction constant
                && ENUMS.contains(constant.owner().asInternalName())) {
              checked++;
              if (!constant.name().equalsString(method.methodName().stringValue())) {
                others.add(method.methodName() + " passes " + constant.name());
              }
            }
          }
        }
      }
    }
    assertThat(checked).isGreaterThan(200);
    assertThat(others).containsOnly("setElementsX passes setElements", "<init> passes File");
  }

  private static List<String> owners() throws IOException {
    List<String> owners = new ArrayList<>(List.of("mpi.MPI", "mpi.Comm"));
    for (String[] row : RecordKindsTest.rows()) {
      if (row[1].startsWith("mpi.") && !row[0].startsWith("mpi.call.")) {
        owners.add(row[1]);
      }
    }
    return owners.stream().distinct().toList();
  }

  private static List<MethodModel> methodsOf(String owner) throws IOException {
    try (InputStream in = MPI.class.getResourceAsStream("/" + owner.replace('.', '/') + ".class")) {
      return ClassFile.of().parse(in.readAllBytes()).methods();
    }
  }
}
