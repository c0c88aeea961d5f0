package p;

import static io.dogear.image.Probe.*;

/** An instance main, with a stop in the constructor that the launcher calls. */
class Instance {
  static {
    arm();
  }

  int total = stopInt(3);

  void main(String[] args) {
    total += stopInt(args.length);
    log(total);
    trace();
  }
}
