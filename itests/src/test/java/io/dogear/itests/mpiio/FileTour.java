package io.dogear.itests.mpiio;

import static io.dogear.itests.api.Expect.equal;
import static io.dogear.itests.api.Expect.error;
import static io.dogear.itests.api.Expect.ints;
import static io.dogear.itests.api.Expect.that;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;
import mpi.Datatype;
import mpi.File;
import mpi.FileView;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.Request;

/** Calls every method of {@code File} on three ranks, and checks each result and each error. */
public final class FileTour {
  private static final int UPDATE = MPI.MODE_CREATE | MPI.MODE_RDWR;

  private static int rank;

  private FileTour() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    rank = COMM_WORLD.getRank();
    offsetsAndPointers();
    sharedPointer();
    sequential();
    if (args.length > 0) {
      refusedOpens();
      refusedCalls();
    }
    System.out.println("rank " + rank + " is done");
    MPI.Finalize();
  }

  private static IntBuffer buffer(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  private static void holds(IntBuffer buffer, int... expected) {
    equal(buffer, IntBuffer.wrap(expected));
  }

  /** Each rank sees every third int after a header, and int i of its view is 10 i + its rank. */
  private static void offsetsAndPointers() {
    Info hints = new Info();
    hints.set("cb_buffer_size", "10");
    File file = new File(COMM_WORLD, "pointers.dat", UPDATE, hints);
    equal(file.getAMode(), UPDATE);
    equal(Group.compare(file.getGroup(), COMM_WORLD.getGroup()), MPI.IDENT);
    hints.set("cb_nodes", "2");
    file.setInfo(hints);
    equal(file.getInfo().get("cb_nodes") + file.getInfo().get("filename"), "2pointers.dat");
    file.preallocate(70);
    equal(file.getSize(), 70L);
    file.setSize(4);
    Datatype third = Datatype.createResized(INT, 0, 12);
    file.setView(4 + 4 * rank, INT, third, "external32");
    third.free();
    FileView view = file.getView();
    equal(view.getDisp(), 4 + 4L * rank);
    that(view.getEType() == INT && view.getDataRep().equals("external32"));
    equal(file.getTypeExtent(view.getFileType()), 3);

    equal(file.write(new int[] {rank}, 1, INT).getCount(INT), 1);
    file.writeAll(new int[] {10 + rank, 20 + rank}, 2, INT);
    Request[] writes = {
      file.iWrite(buffer(30 + rank), 1, INT),
      file.iWriteAll(buffer(40 + rank), 1, INT),
      file.iWriteAt(6, buffer(60 + rank), 1, INT),
      file.iWriteAtAll(7, buffer(70 + rank), 1, INT)
    };
    file.writeAllBegin(new int[] {50 + rank}, 1, INT);
    equal(Request.waitAllStatus(writes)[3].getCount(INT), 1);
    equal(file.writeAllEnd(null).getCount(INT), 1);
    equal(file.getPosition(), 6L);
    file.setAtomicity(true);
    that(file.getAtomicity());
    file.writeAt(8, new int[] {80 + rank}, 1, INT);
    file.writeAtAll(9, new int[] {90 + rank}, 1, INT);
    file.writeAtAllBegin(10, new int[] {100 + rank}, rank == 2 ? 0 : 1, INT);
    file.writeAtAllEnd(null);
    file.setAtomicity(false);
    file.sync();
    equal(file.getByteOffset(2), 28 + 4L * rank);
    readBack(file);
    file.close();
  }

  private static void readBack(File file) {
    int[] two = new int[2];
    file.seek(-1, MPI.SEEK_END);
    equal(file.getPosition(), rank == 2 ? 9L : 10L);
    equal(file.read(two, 2, INT).getCount(INT), 1);
    ints(two, rank == 2 ? 92 : 100 + rank, 0);
    file.seek(1, MPI.SEEK_SET);
    file.readAll(two, 2, INT);
    ints(two, 10 + rank, 20 + rank);
    file.seek(1, MPI.SEEK_CUR);
    IntBuffer[] parts = {buffer(0), buffer(0), buffer(0), buffer(0, 0)};
    Request[] reads = {
      file.iRead(parts[0], 1, INT),
      file.iReadAll(parts[1], 1, INT),
      file.iReadAt(3, parts[2], 1, INT),
      file.iReadAtAll(8, parts[3], 2, INT)
    };
    file.readAllBegin(two, 2, INT);
    Request.waitAll(reads);
    file.readAllEnd(two);
    ints(two, 60 + rank, 70 + rank);
    holds(parts[0], 40 + rank);
    holds(parts[1], 50 + rank);
    holds(parts[2], 30 + rank);
    holds(parts[3], 80 + rank, 90 + rank);
    file.readAt(0, two, 1, INT);
    ints(two, rank, 70 + rank);
    equal(file.readAtAll(9, two, 2, INT).getCount(INT), rank == 2 ? 1 : 2);
    file.readAtAllBegin(1, two, 1, INT);
    file.readAtAllEnd(two);
    equal(two[0], 10 + rank);
  }

  private static void sharedPointer() {
    Supplier<File> opener = () -> new File(COMM_WORLD, "shared.dat", UPDATE);
    File file = opener.get();
    file.setView(0, INT, INT, "native");
    file.writeOrdered(new int[] {rank, rank}, rank, INT);
    file.writeShared(new int[] {7}, 1, INT);
    file.iWriteShared(buffer(7), 1, INT).waitFor();
    file.writeOrderedBegin(new int[] {20 + rank}, 1, INT);
    file.writeOrderedEnd(null);
    equal(file.getPositionShared(), 12L);
    file.seekShared(-12, MPI.SEEK_CUR);
    int[] one = new int[1];
    file.readOrdered(one, 1, INT);
    ints(one, rank == 0 ? 1 : 2);
    file.readShared(one, 1, INT);
    IntBuffer other = buffer(0);
    file.iReadShared(other, 1, INT).waitFor();
    equal(one[0] + other.get(0), 14);
    file.readOrderedBegin(one, 1, INT);
    file.readOrderedEnd(one);
    ints(one, 20 + rank);
    file.close();
  }

  private static void sequential() throws IOException {
    int mode = MPI.MODE_WRONLY | MPI.MODE_APPEND | MPI.MODE_SEQUENTIAL;
    File file = new File(COMM_WORLD, "shared.dat", mode);
    file.writeOrdered(new byte[] {1}, 1, MPI.BYTE);
    file.setView(MPI.DISPLACEMENT_CURRENT, INT, INT, "native");
    equal(file.getView().getDisp(), 51L);
    file.writeOrdered(new int[] {rank}, 1, INT);
    error(MPI.ERR_UNSUPPORTED_OPERATION, "MODE_SEQUENTIAL", () -> file.seek(0, MPI.SEEK_SET));
    file.close();

    File scratch = new File(COMM_WORLD, "scratch.dat", UPDATE | MPI.MODE_DELETE_ON_CLOSE);
    scratch.writeAtAll(rank, new byte[] {1}, 1, MPI.BYTE);
    scratch.close();
    that(Files.notExists(Path.of("scratch.dat")));
  }

  private static void refusedOpens() {
    error(MPI.ERR_NO_SUCH_FILE, "absent: No such", () -> open("absent", MPI.MODE_RDONLY));
    error(MPI.ERR_FILE_EXISTS, "shared.dat", () -> open("shared.dat", UPDATE | MPI.MODE_EXCL));
    error(MPI.ERR_BAD_FILE, "Is a directory", () -> open(".", MPI.MODE_RDONLY));
    error(MPI.ERR_BAD_FILE, "by rank 1", () -> open(rank == 1 ? null : "new", UPDATE));
    error(MPI.ERR_AMODE, "exactly one of", () -> open("new", MPI.MODE_CREATE));
    error(MPI.ERR_NOT_SAME, "rank 1 names another file", () -> open("new" + rank, UPDATE));
    error(
        MPI.ERR_NOT_SAME,
        "rank 0 gives MODE_CREATE | MODE_RDWR and rank 2 gives MODE_RDWR",
        () -> open("new", rank == 2 ? MPI.MODE_RDWR : UPDATE));
    that(Files.notExists(Path.of("new")) && Files.notExists(Path.of("new0")));
    error(MPI.ERR_COMM, "null", () -> new File(MPI.COMM_NULL, "new", UPDATE));
    error(MPI.ERR_NO_SUCH_FILE, "absent", () -> File.delete("absent"));
    open(rank == 0 ? "shared.dat" : "./shared.dat", MPI.MODE_RDONLY).close();

    File own = new File(COMM_SELF, "own" + rank, MPI.MODE_CREATE | MPI.MODE_WRONLY);
    error(MPI.ERR_ACCESS, "MODE_WRONLY", () -> own.read(new int[1], 1, INT));
    own.close();
    error(MPI.ERR_FILE, "has been closed", own::getSize);
    error(MPI.ERR_FILE, "has been closed", own::close);
    File.delete("own" + rank);
  }

  private static File open(String name, int mode) {
    return new File(COMM_WORLD, name, mode);
  }

  private static void refusedCalls() {
    File file = open("refused.dat", UPDATE);
    int[] one = {1};
    equal(file.getErrhandler(), MPI.ERRORS_RETURN);
    file.callErrhandler(MPI.ERR_FILE);
    error(MPI.ERR_NOT_SAME, "rank 0 gives 0 and rank 1 gives 1", () -> file.setSize(rank));
    error(MPI.ERR_NOT_SAME, "same size", () -> file.preallocate(rank));
    error(MPI.ERR_NOT_SAME, "atomicity", () -> file.setAtomicity(rank == 2));
    error(MPI.ERR_NOT_SAME, "same offset", () -> file.seekShared(rank, MPI.SEEK_SET));
    error(
        MPI.ERR_NOT_SAME,
        "rank 2 gives external32",
        () -> file.setView(0, INT, INT, rank == 2 ? "external32" : "native"));
    error(
        MPI.ERR_NOT_SAME,
        "extent of the elementary type",
        () -> file.setView(0, rank == 1 ? MPI.BYTE : INT, INT, "native"));
    error(
        MPI.ERR_NOT_SAME,
        "rank 0 writes collectively, but rank 1 calls sync",
        rank == 0 ? () -> file.writeAll(one, 1, INT) : file::sync);
    error(MPI.ERR_UNSUPPORTED_DATAREP, "\"xdr\"", () -> file.setView(0, INT, INT, "xdr"));
    error(MPI.ERR_ARG, "by rank 2", () -> file.setView(1 - rank, INT, INT, "native"));
    error(MPI.ERR_ARG, "whole number", () -> file.setView(0, INT, MPI.SHORT, "native"));
    error(MPI.ERR_ARG, "before the start", () -> file.seekShared(-1, MPI.SEEK_SET));
    error(MPI.ERR_ARG, "SEEK_SET", () -> file.seek(0, 0));
    error(MPI.ERR_ARG, "any file", () -> file.writeAt(Long.MAX_VALUE, one, 1, INT));
    error(MPI.ERR_TYPE, "MPI.OBJECT", () -> file.write(new Object[1], 1, MPI.OBJECT));
    error(MPI.ERR_BUFFER, "by rank 2", () -> file.writeAll(one, rank, INT));
    Request failing = file.iWriteAtAll(0, buffer(1), 1 - rank, INT);
    error(MPI.ERR_COUNT, "by rank 2", failing::waitFor);
    error(MPI.ERR_REQUEST, "no split collective", () -> file.writeAllEnd(one));
    file.readAllBegin(one, 0, INT);
    error(MPI.ERR_REQUEST, "must end with readAllEnd", () -> file.writeAllEnd(one));
    error(MPI.ERR_REQUEST, "call readAllEnd first", file::close);
    file.readAllEnd(one);
    equal(Arrays.asList(file.getSize(), file.getPosition()), Arrays.asList(0L, 0L));
    file.close();

    File readOnly = open("refused.dat", MPI.MODE_RDONLY);
    error(MPI.ERR_READ_ONLY, "MODE_RDONLY", () -> readOnly.setSize(0));
    Thread.currentThread().interrupt();
    equal(readOnly.read(one, 1, INT).getCount(INT), 0);
    that(Thread.interrupted());
    readOnly.close();
  }
}
