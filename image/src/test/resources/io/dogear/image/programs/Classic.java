package p;

import static io.dogear.image.Probe.*;

/** For Java 5, whose class files do not state the types of their slots. */
public class Classic {
  static class Animal {
    String sound() {
      return "?";
    }
  }

  static class Dog extends Animal {
    final int age;

    Dog(int age) {
      int sum = 0;
      for (int i = 0; i < 2; i++) {
        sum += stopInt(age);
      }
      this.age = sum;
    }

    String sound() {
      return "woof" + stopInt(age);
    }
  }

  static class Cat extends Animal {
    Cat(Animal friend, long lives) {}
  }

  static void round() {
    for (int i = 0; i < 2; i++) {
      Animal animal = i == 0 ? new Dog(2) : new Cat(new Dog(stopInt(1)), stopLong(9));
      java.util.List<String> list =
          i == 0 ? new java.util.ArrayList<String>() : new java.util.LinkedList<String>();
      Comparable<?> either = i == 0 ? (Comparable<?>) "text" : (Comparable<?>) Integer.valueOf(4);
      Animal[] animals = i == 0 ? new Dog[1] : new Cat[2];
      synchronized (list) {
        try {
          list.add(animal.sound() + stopInt(i));
        } finally {
          stop();
          trace();
        }
      }
      log(list + " " + either + animals.length + animal.getClass());
    }
  }

  public static void main(String[] args) {
    for (int left = warmUpRounds(); left > 0; left--) {
      round();
    }
    arm();
    round();
  }
}
