package io.dogear.itests.mpiio;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;

/** Writes the files of a list of {@link RandomViews}, as {@code views.c} does with a native MPI. */
public final class ViewWriter {
  private final Iterator<String> words;

  private ViewWriter(String line) {
    words = List.of(line.split(" ", -1)).iterator();
  }

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    byte[] data = new byte[1 << 20];
    for (int i = 0; i < data.length; i++) {
      data[i] = (byte) (1 + (i * 7 + i / 251 + rank * 61) % 255);
    }
    for (String line : Files.readAllLines(Path.of(args[0] + "." + rank))) {
      new ViewWriter(line).write(args[1], data);
    }
    MPI.Finalize();
  }

  private void write(String directory, byte[] data) {
    String name = directory + "/" + words.next();
    String representation = words.next();
    String call = words.next();
    Info hints = new Info();
    hints.set("cb_buffer_size", words.next());
    int displacement = number();
    int offset = number();
    int count = number();
    File file = new File(MPI.COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_RDWR, hints);
    file.setView(displacement, type(), type(), representation);
    Datatype memory = type();
    switch (call) {
      case "writeAt" -> file.writeAt(offset, data, count, memory);
      case "writeAtAll" -> file.writeAtAll(offset, data, count, memory);
      case "writeOrdered" -> {
        file.seekShared(offset, MPI.SEEK_SET);
        file.writeOrdered(data, count, memory);
      }
      default -> {
        file.seek(offset, MPI.SEEK_SET);
        file.writeAll(data, count / 2, memory);
        file.write(data, count - count / 2, memory);
      }
    }
    file.close();
  }

  private Datatype type() {
    return switch (words.next()) {
      case "byte" -> MPI.BYTE;
      case "short" -> MPI.SHORT;
      case "int" -> MPI.INT;
      case "double" -> MPI.DOUBLE;
      case String constructor -> derived(constructor, number());
    };
  }

  private Datatype derived(String constructor, int n) {
    return switch (constructor) {
      case "contiguous" -> Datatype.createContiguous(n, type());
      case "resized" -> Datatype.createResized(type(), 0, n);
      case "vector" -> Datatype.createVector(n, number(), number(), type());
      case "indexed" -> Datatype.createIndexed(numbers(n), numbers(n), type());
      case "struct" ->
          Datatype.createStruct(
              numbers(n),
              numbers(n),
              Stream.generate(this::type).limit(n).toArray(Datatype[]::new));
      case "subarray" ->
          Datatype.createSubarray(numbers(n), numbers(n), numbers(n), number(), type());
      default -> {
        int[] rules = new int[n];
        Arrays.fill(rules, MPI.DISTRIBUTE_CYCLIC);
        yield Datatype.createDarray(
            number(), number(), numbers(n), rules, numbers(n), numbers(n), number(), type());
      }
    };
  }

  private int number() {
    return Integer.parseInt(words.next());
  }

  private int[] numbers(int count) {
    return IntStream.range(0, count).map(_ -> number()).toArray();
  }
}
