package mpi;

import io.dogear.base.jdk.JdkAccess;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends MPI, and holds its constants and predefined handles.
 *
 * <p>The {@code ERR_} constants are the standard's error classes, with Open MPI's numbers. A fatal
 * error's class is the job's exit code. The classes for dynamic processes exist so that programs
 * compile.
 */
public class MPI {
  static {
    JdkAccess.ensure();
  }

  /** Receives from any rank. */
  public static final int ANY_SOURCE = -2;

  /** Receives with any tag. */
  public static final int ANY_TAG = -2;

  /** A rank with which every send and receive ends at once, and moves nothing. */
  public static final int PROC_NULL = RankGroup.PROC_NULL;

  /** The root's own name for itself in a collective on an intercommunicator. */
  public static final int ROOT = RankGroup.ROOT;

  /** No rank, index, count or colour. */
  public static final int UNDEFINED = RankGroup.UNDEFINED;

  /** Compared communicators are the same one, or groups have the same members in order. */
  public static final int IDENT = 0;

  /** Compared groups or communicators have the same members, in different orders. */
  public static final int SIMILAR = 1;

  /** Compared groups or communicators have different members. */
  public static final int UNEQUAL = 2;

  /** Compared communicators are different, but have the same members in the same order. */
  public static final int CONGRUENT = 3;

  /** A graph topology. */
  public static final int GRAPH = 1;

  /** A grid topology. */
  public static final int CART = 2;

  /** A distributed graph topology. */
  public static final int DIST_GRAPH = 3;

  /** The program has one thread. */
  public static final int THREAD_SINGLE = 0;

  /** Only the main thread calls MPI. */
  public static final int THREAD_FUNNELED = 1;

  /** One thread at a time calls MPI. */
  public static final int THREAD_SERIALIZED = 2;

  /** Any threads call MPI at once. */
  public static final int THREAD_MULTIPLE = 3;

  /** A number that is never an attribute's key. */
  public static final int KEYVAL_INVALID = -1;

  /** The key of the attribute that gives the largest tag. */
  public static final int TAG_UB = 0;

  /** The key of the attribute that gives the host's rank, which is {@link #PROC_NULL}. */
  public static final int HOST = 1;

  /** The key of the attribute that says which rank can do I/O: {@link #ANY_SOURCE}. */
  public static final int IO = 2;

  /** The key of the attribute that says whether the ranks' clocks agree exactly, which is 0. */
  public static final int WTIME_IS_GLOBAL = 3;

  /** The key of the attribute that gives the program's number in the job, which is 0. */
  public static final int APPNUM = 4;

  /** The key of the attribute that gives the largest error code. */
  public static final int LASTUSEDCODE = 5;

  /** The key of the attribute that gives the number of ranks in the job. */
  public static final int UNIVERSE_SIZE = 6;

  /** The key of a window's attribute that says where its memory starts, which is 0. */
  public static final int WIN_BASE = 7;

  /** The key of a window's attribute that gives its size on this rank, in bytes. */
  public static final int WIN_SIZE = 8;

  /** The key of a window's attribute that gives its displacement unit on this rank, in bytes. */
  public static final int WIN_DISP_UNIT = 9;

  /** A lock on a window that no other rank holds at the same time. */
  public static final int LOCK_EXCLUSIVE = 1;

  /** A lock on a window that any ranks hold together, while none has the exclusive lock. */
  public static final int LOCK_SHARED = 2;

  /** Asserts that no lock conflicts with this one, or that the matching post has been called. */
  public static final int MODE_NOCHECK = 1;

  /** Asserts that a fence completes no access. */
  public static final int MODE_NOPRECEDE = 2;

  /** Asserts that no rank writes to this rank's window until the next synchronisation. */
  public static final int MODE_NOPUT = 4;

  /** Asserts that this rank has not stored to its window since the last synchronisation. */
  public static final int MODE_NOSTORE = 8;

  /** Asserts that no access follows a fence. */
  public static final int MODE_NOSUCCEED = 16;

  /** The major version of the standard that the API follows. */
  public static final int VERSION = 3;

  /** The minor version of the standard that the API follows. */
  public static final int SUBVERSION = 1;

  /** The bytes that programs add for each message when they size a buffer to attach. */
  public static final int BSEND_OVERHEAD = 128;

  /** The bytes of header that MPJ Express's programs leave room for in a buffer to send. */
  public static final int SEND_OVERHEAD = 0;

  /** The bytes of header that MPJ Express's programs leave room for in a buffer to receive. */
  public static final int RECV_OVERHEAD = 0;

  /** The number of processors on this host. */
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** The characters of a name that every MPI keeps. Dogear keeps a name of any length. */
  public static final int MAX_OBJECT_NAME = 64;

  /** A port's name has fewer characters than this. */
  public static final int MAX_PORT_NAME = 1024;

  /** An {@link Info} key has fewer characters than this. */
  public static final int MAX_INFO_KEY = 36;

  /** An {@link Info} value has at most this many characters. */
  public static final int MAX_INFO_VAL = 256;

  /** Opens a {@code File}, and creates the file if it does not exist. */
  public static final int MODE_CREATE = 1;

  /** Opens a {@code File} for reading only. */
  public static final int MODE_RDONLY = 2;

  /** Opens a {@code File} for writing only. */
  public static final int MODE_WRONLY = 4;

  /** Opens a {@code File} for reading and writing. */
  public static final int MODE_RDWR = 8;

  /** Deletes a {@code File} when it is closed. */
  public static final int MODE_DELETE_ON_CLOSE = 16;

  /** Promises that nothing else opens a {@code File} meanwhile. It has no effect. */
  public static final int MODE_UNIQUE_OPEN = 32;

  /** With {@link #MODE_CREATE}, makes it an error if the file exists. */
  public static final int MODE_EXCL = 64;

  /** Starts the pointers of a {@code File} at the end of the file. */
  public static final int MODE_APPEND = 128;

  /** Opens a {@code File} for access through the shared pointer only. */
  public static final int MODE_SEQUENTIAL = 256;

  /** Begins a sequential file's new view at the shared pointer. */
  public static final int DISPLACEMENT_CURRENT = -54278278;

  /** Seeks from the start of the view. */
  public static final int SEEK_SET = 600;

  /** Seeks from the pointer's position. */
  public static final int SEEK_CUR = 602;

  /** Seeks from the end of the file. */
  public static final int SEEK_END = 604;

  /** A data representation's name has fewer characters than this. */
  public static final int MAX_DATAREP_STRING = 128;

  /** An array whose last index varies fastest. */
  public static final int ORDER_C = 0;

  /** An array whose first index varies fastest. */
  public static final int ORDER_FORTRAN = 1;

  /** One block of a dimension for each rank. */
  public static final int DISTRIBUTE_BLOCK = 0;

  /** Blocks of a dimension dealt out in turn. */
  public static final int DISTRIBUTE_CYCLIC = 1;

  /** A dimension that is not divided. */
  public static final int DISTRIBUTE_NONE = 2;

  /** The default block length. */
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  /** No error. */
  public static final int SUCCESS = 0;

  /** Error class: a buffer is null, read-only or too small. */
  public static final int ERR_BUFFER = 1;

  /** Error class: a count is negative or too large. */
  public static final int ERR_COUNT = 2;

  /** Error class: a datatype is null, was freed or does not suit the buffer. */
  public static final int ERR_TYPE = 3;

  /** Error class: a tag is not allowed. */
  public static final int ERR_TAG = 4;

  /** Error class: a communicator is null, was freed or is of the wrong kind. */
  public static final int ERR_COMM = 5;

  /** Error class: a rank is out of range. */
  public static final int ERR_RANK = 6;

  /** Error class: a request or message is in the wrong state for the call. */
  public static final int ERR_REQUEST = 7;

  /** Error class: a collective's root is out of range. */
  public static final int ERR_ROOT = 8;

  /** Error class: a group is invalid. */
  public static final int ERR_GROUP = 9;

  /** Error class: an operator is invalid, or does not apply to the datatype. */
  public static final int ERR_OP = 10;

  /** Error class: the communicator lacks the topology that the call needs. */
  public static final int ERR_TOPOLOGY = 11;

  /** Error class: a grid's dimensions are invalid. */
  public static final int ERR_DIMS = 12;

  /** Error class: an argument is invalid in some other way. */
  public static final int ERR_ARG = 13;

  /** Error class: the cause is not known. */
  public static final int ERR_UNKNOWN = 14;

  /** Error class: the data is longer than the buffer that is to hold it. */
  public static final int ERR_TRUNCATE = 15;

  /** Error class: the cause is known, but no other class fits it. */
  public static final int ERR_OTHER = 16;

  /** Error class: the library has a fault. */
  public static final int ERR_INTERN = 17;

  /** Error class: the statuses hold the errors. Dogear throws the first of them instead. */
  public static final int ERR_IN_STATUS = 18;

  /** Error class: a request has neither completed nor failed. */
  public static final int ERR_PENDING = 19;

  /** Error class: access to a file was denied. */
  public static final int ERR_ACCESS = 20;

  /** Error class: a file's access mode is invalid. */
  public static final int ERR_AMODE = 21;

  /** Error class: a window's assertion is invalid. */
  public static final int ERR_ASSERT = 22;

  /** Error class: a file's name is invalid. */
  public static final int ERR_BAD_FILE = 23;

  /** Error class: the address of memory to free is invalid. */
  public static final int ERR_BASE = 24;

  /** Error class: a function that converts a file's data has failed. */
  public static final int ERR_CONVERSION = 25;

  /** Error class: a displacement is invalid. */
  public static final int ERR_DISP = 26;

  /** Error class: a data representation is already registered. */
  public static final int ERR_DUP_DATAREP = 27;

  /** Error class: a file already exists. */
  public static final int ERR_FILE_EXISTS = 28;

  /** Error class: a file is open elsewhere. */
  public static final int ERR_FILE_IN_USE = 29;

  /** Error class: a file handle is invalid. */
  public static final int ERR_FILE = 30;

  /** Error class: an {@link Info} key is empty or too long. */
  public static final int ERR_INFO_KEY = 31;

  /** Error class: an {@link Info} has no such key. */
  public static final int ERR_INFO_NOKEY = 32;

  /** Error class: an {@link Info} value is null or too long. */
  public static final int ERR_INFO_VALUE = 33;

  /** Error class: an {@link Info} is predefined or was freed. */
  public static final int ERR_INFO = 34;

  /** Error class: input or output has failed. */
  public static final int ERR_IO = 35;

  /** Error class: an attribute's key is invalid. */
  public static final int ERR_KEYVAL = 36;

  /** Error class: a window's lock type is invalid. */
  public static final int ERR_LOCKTYPE = 37;

  /** Error class: no service has the name that was looked up. */
  public static final int ERR_NAME = 38;

  /** Error class: memory has run out. */
  public static final int ERR_NO_MEM = 39;

  /** Error class: the ranks disagree on a collective or its arguments. */
  public static final int ERR_NOT_SAME = 40;

  /** Error class: a disk is full. */
  public static final int ERR_NO_SPACE = 41;

  /** Error class: a file does not exist. */
  public static final int ERR_NO_SUCH_FILE = 42;

  /** Error class: a port's name is invalid, or the port is not open. */
  public static final int ERR_PORT = 43;

  /** Error class: a disk quota is used up. */
  public static final int ERR_QUOTA = 44;

  /** Error class: a file is read-only. */
  public static final int ERR_READ_ONLY = 45;

  /** Error class: accesses to a window conflict. */
  public static final int ERR_RMA_CONFLICT = 46;

  /** Error class: accesses to a window are wrongly synchronised. */
  public static final int ERR_RMA_SYNC = 47;

  /** Error class: a service to unpublish was not published. */
  public static final int ERR_SERVICE = 48;

  /** Error class: a size is invalid. */
  public static final int ERR_SIZE = 49;

  /** Error class: processes could not be started. */
  public static final int ERR_SPAWN = 50;

  /** Error class: a data representation is not supported. */
  public static final int ERR_UNSUPPORTED_DATAREP = 51;

  /** Error class: an operation is not supported. */
  public static final int ERR_UNSUPPORTED_OPERATION = 52;

  /** Error class: a window is invalid. */
  public static final int ERR_WIN = 53;

  /** Error class: an access lies outside the target's window. */
  public static final int ERR_RMA_RANGE = 68;

  /** Error class: a buffer can't be attached to a window. */
  public static final int ERR_RMA_ATTACH = 69;

  /** Error class: a window is of the wrong kind for the call. */
  public static final int ERR_RMA_FLAVOR = 70;

  /** No error class is larger than this. */
  public static final int ERR_LASTCODE = 92;

  /** Error class: a resource of the system has run out. */
  public static final int ERR_SYSRESOURCE = -2;

  /** An error ends the job. The default in Open MPI's methods. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler();

  /** An error is thrown as an {@link MPIException}. The default in mpiJava's methods. */
  public static final Errhandler ERRORS_RETURN = new Errhandler();

  /** All ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm();

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm();

  /** No communicator. */
  public static final Comm COMM_NULL = new Intracomm();

  /** The group of no ranks. */
  public static final Group GROUP_EMPTY = new Group(RankGroup.empty());

  /** No group. */
  public static final Group GROUP_NULL = new Group(null);

  /** No request. */
  public static final Request REQUEST_NULL = new Request(COMM_NULL);

  /** The status of no message. */
  public static final Status EMPTY_STATUS = new Status();

  /** How and where this rank was started. */
  public static final Info INFO_ENV = new Info(null);

  /** No hints. */
  public static final Info INFO_NULL = new Info(null);

  /** No datatype. */
  public static final Datatype DATATYPE_NULL = Datatype.nullType();

  /** No datatype. */
  public static final Datatype NULL = DATATYPE_NULL;

  /** Java's {@code byte}. */
  public static final Datatype BYTE = Datatype.primitive("BYTE", Primitive.BYTE);

  /** Java's {@code char}. */
  public static final Datatype CHAR = Datatype.primitive("CHAR", Primitive.CHAR);

  /** Java's {@code short}. */
  public static final Datatype SHORT = Datatype.primitive("SHORT", Primitive.SHORT);

  /** Java's {@code boolean}. */
  public static final Datatype BOOLEAN = Datatype.primitive("BOOLEAN", Primitive.BOOLEAN);

  /** Java's {@code int}. */
  public static final Datatype INT = Datatype.primitive("INT", Primitive.INT);

  /** Java's {@code long}. */
  public static final Datatype LONG = Datatype.primitive("LONG", Primitive.LONG);

  /** Java's {@code float}. */
  public static final Datatype FLOAT = Datatype.primitive("FLOAT", Primitive.FLOAT);

  /** Java's {@code double}. */
  public static final Datatype DOUBLE = Datatype.primitive("DOUBLE", Primitive.DOUBLE);

  /** A byte of packed data. */
  public static final Datatype PACKED = Datatype.primitive("PACKED", Primitive.PACKED);

  /** An object, which is sent as a copy of all that it refers to. */
  public static final Datatype OBJECT = Datatype.primitive("OBJECT", Primitive.OBJECT);

  /** Fixes the lower bound of a struct. */
  public static final Datatype LB = Datatype.predefined("LB", TypeMap.LB, null, 0);

  /** Fixes the upper bound of a struct. */
  public static final Datatype UB = Datatype.predefined("UB", TypeMap.UB, null, 0);

  /** A complex number as two floats. */
  public static final Datatype FLOAT_COMPLEX =
      Datatype.pair("FLOAT_COMPLEX", Primitive.FLOAT, Datatype.COMPLEX | Datatype.BEYOND_MPJ);

  /** A complex number as two doubles. */
  public static final Datatype DOUBLE_COMPLEX =
      Datatype.pair("DOUBLE_COMPLEX", Primitive.DOUBLE, Datatype.COMPLEX | Datatype.BEYOND_MPJ);

  /** A value and its index, as two shorts. */
  public static final Datatype SHORT2 = Datatype.pair("SHORT2", Primitive.SHORT, Datatype.IN_BYTES);

  /** A value and its index, as two ints. */
  public static final Datatype INT2 = Datatype.pair("INT2", Primitive.INT, Datatype.IN_BYTES);

  /** A value and its index, as two longs. */
  public static final Datatype LONG2 = Datatype.pair("LONG2", Primitive.LONG, Datatype.IN_BYTES);

  /** A value and its index, as two floats. */
  public static final Datatype FLOAT2 = Datatype.pair("FLOAT2", Primitive.FLOAT, Datatype.IN_BYTES);

  /** A value and its index, as two doubles. */
  public static final Datatype DOUBLE2 =
      Datatype.pair("DOUBLE2", Primitive.DOUBLE, Datatype.IN_BYTES);

  /** A short and its int index, laid out as in C. */
  public static final Datatype SHORT_INT = Datatype.withIndex("SHORT_INT", Primitive.SHORT);

  /** A long and its int index, laid out as in C. */
  public static final Datatype LONG_INT = Datatype.withIndex("LONG_INT", Primitive.LONG);

  /** A float and its int index, laid out as in C. */
  public static final Datatype FLOAT_INT = Datatype.withIndex("FLOAT_INT", Primitive.FLOAT);

  /** A double and its int index, laid out as in C. */
  public static final Datatype DOUBLE_INT = Datatype.withIndex("DOUBLE_INT", Primitive.DOUBLE);

  /** Reads and writes {@link #INT2} pairs in a byte buffer. */
  public static final Int2 int2 = new Int2();

  /** Reads and writes {@link #SHORT_INT} pairs in a byte buffer. */
  public static final ShortInt shortInt = new ShortInt();

  /** Reads and writes {@link #LONG_INT} pairs in a byte buffer. */
  public static final LongInt longInt = new LongInt();

  /** Reads and writes {@link #FLOAT_INT} pairs in a byte buffer. */
  public static final FloatInt floatInt = new FloatInt();

  /** Reads and writes {@link #DOUBLE_INT} pairs in a byte buffer. */
  public static final DoubleInt doubleInt = new DoubleInt();

  /** The maximum. */
  public static final Op MAX = new Op(BuiltinOperator.MAX);

  /** The minimum. */
  public static final Op MIN = new Op(BuiltinOperator.MIN);

  /** The sum. */
  public static final Op SUM = new Op(BuiltinOperator.SUM);

  /** The product. */
  public static final Op PROD = new Op(BuiltinOperator.PROD);

  /** Logical and. */
  public static final Op LAND = new Op(BuiltinOperator.LAND);

  /** Bitwise and. */
  public static final Op BAND = new Op(BuiltinOperator.BAND);

  /** Logical or. */
  public static final Op LOR = new Op(BuiltinOperator.LOR);

  /** Bitwise or. */
  public static final Op BOR = new Op(BuiltinOperator.BOR);

  /** Logical exclusive or. */
  public static final Op LXOR = new Op(BuiltinOperator.LXOR);

  /** Bitwise exclusive or. */
  public static final Op BXOR = new Op(BuiltinOperator.BXOR);

  /** The pair with the least value, and of those the least index. */
  public static final Op MINLOC = new Op(BuiltinOperator.MINLOC);

  /** The pair with the greatest value, and of those the least index. */
  public static final Op MAXLOC = new Op(BuiltinOperator.MAXLOC);

  /** The first operand; for {@link Comm#reduceLocal} only. */
  public static final Op REPLACE = new Op(BuiltinOperator.REPLACE);

  /** The second operand; for {@link Comm#reduceLocal} only. */
  public static final Op NO_OP = new Op(BuiltinOperator.NO_OP);

  static {
    COMM_WORLD.setName("MPI_COMM_WORLD");
    COMM_SELF.setName("MPI_COMM_SELF");
  }

  /** Public in both original APIs, whose programs may extend this class for its names. */
  public MPI() {}

  /** Starts MPI, and returns the arguments without those that the launcher added. */
  public static String[] Init(String @Nullable [] args) {
    return Session.start(MpiJava.Init, Session.defaultThreadLevel(), Session.userArguments(args));
  }

  /** Starts MPI, and returns the thread level provided, which is always the one required. */
  public static int InitThread(String @Nullable [] args, int required) {
    return Session.start(OpenMpi.InitThread, required, required);
  }

  /** Starts MPI at a thread level, and returns what {@link #Init} does. */
  public static String[] initThread(int required, int provided, String @Nullable [] args) {
    return Session.start(MpiJava.initThread, required, Session.userArguments(args));
  }

  /** Ends MPI, once this rank's sends have left and all ranks have called this. */
  public static void Finalize() {
    Session.await(new FinalizingCall());
  }

  /** Whether MPI has been started, even if it has ended since. */
  public static boolean isInitialized() {
    return Session.isStarted();
  }

  /** Whether MPI has been started and not ended. */
  public static boolean Initialized() {
    return Session.isStarted() && !Session.isFinalized();
  }

  /** Whether MPI has ended. */
  public static boolean isFinalized() {
    return Session.isFinalized();
  }

  /** The thread level that MPI was started with. */
  public static int queryThread() {
    return Session.threadLevel();
  }

  /** Whether the calling thread started MPI. */
  public static boolean isThreadMain() {
    return Session.onMainThread();
  }

  /** Whether the calling thread started MPI. */
  public static boolean isMainThread() {
    return Session.onMainThread();
  }

  /** Seconds since some moment. After a restart, the clock goes on from the checkpoint. */
  public static double wtime() {
    return CurrentRank.current().nanoTime() / 1e9;
  }

  /** Seconds since some moment. After a restart, the clock goes on from the checkpoint. */
  public static double Wtime() {
    return wtime();
  }

  /** The resolution of {@link #wtime}, in seconds. */
  public static double wtick() {
    return 1e-9;
  }

  /** The resolution of {@link #wtime}, in seconds. */
  public static double Wtick() {
    return wtick();
  }

  /** The version of the standard that the API follows. */
  public static Version getVersion() {
    return new Version();
  }

  /** The name and version of this library. */
  public static String getLibVersion() {
    String version = MPI.class.getPackage().getImplementationVersion();
    return version == null ? "Dogear" : "Dogear " + version;
  }

  /** The name of the host that this rank runs on now. */
  public static String getProcessorName() {
    return HostDescription.hostName();
  }

  /** The name of the host that this rank runs on now. */
  public static String Get_processor_name() {
    return HostDescription.hostName();
  }

  /** Remembers a buffer for {@link #detachBuffer}. Buffered sends make their own copies. */
  public static void attachBuffer(byte[] buffer) {
    Session.attach(buffer);
  }

  /** Remembers an array and does not use it, since buffered sends make their own copies. */
  public static void Buffer_attach(byte[] buffer) {
    Session.attach(buffer);
  }

  /** Remembers a buffer and does not use it, since buffered sends make their own copies. */
  public static void Buffer_attach(ByteBuffer buffer) {
    Session.attach(buffer);
  }

  /** Gives back the attached array, if any. */
  public static byte @Nullable [] detachBuffer() {
    return Session.attach(null) instanceof byte[] array ? array : null;
  }

  /** Forgets the attached buffer. */
  public static void Buffer_detach() {
    Session.attach(null);
  }

  /** Chooses what errors do on {@link #COMM_WORLD}. */
  public static void Errorhandler_set(Errhandler handler) {
    COMM_WORLD.Errhandler_set(handler);
  }

  /** What errors do on {@link #COMM_WORLD} in mpiJava's methods: by default, they are thrown. */
  public static Errhandler Errorhandler_get() {
    return COMM_WORLD.Errhandler_get();
  }

  /** Does nothing. The standard provides this method as a hook for profilers. */
  public static void pControl(int level, @Nullable Object argument) {}

  /** A direct buffer of this many bytes, in native byte order. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static ByteBuffer slice(ByteBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice().order(ByteOrder.nativeOrder());
  }

  /** A view of an array from this element on. */
  public static ByteBuffer slice(byte[] array, int offset) {
    return ByteBuffer.wrap(array, offset, array.length - offset)
        .slice()
        .order(ByteOrder.nativeOrder());
  }

  /** A direct buffer of this many chars, in native byte order. */
  public static CharBuffer newCharBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static CharBuffer slice(CharBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static CharBuffer slice(char[] array, int offset) {
    return CharBuffer.wrap(array, offset, array.length - offset).slice();
  }

  /** A direct buffer of this many shorts, in native byte order. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static ShortBuffer slice(ShortBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static ShortBuffer slice(short[] array, int offset) {
    return ShortBuffer.wrap(array, offset, array.length - offset).slice();
  }

  /** A direct buffer of this many ints, in native byte order. */
  public static IntBuffer newIntBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static IntBuffer slice(IntBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static IntBuffer slice(int[] array, int offset) {
    return IntBuffer.wrap(array, offset, array.length - offset).slice();
  }

  /** A direct buffer of this many longs, in native byte order. */
  public static LongBuffer newLongBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static LongBuffer slice(LongBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static LongBuffer slice(long[] array, int offset) {
    return LongBuffer.wrap(array, offset, array.length - offset).slice();
  }

  /** A direct buffer of this many floats, in native byte order. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static FloatBuffer slice(FloatBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static FloatBuffer slice(float[] array, int offset) {
    return FloatBuffer.wrap(array, offset, array.length - offset).slice();
  }

  /** A direct buffer of this many doubles, in native byte order. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
  }

  /** A view of a buffer from this element to its capacity. The buffer is left positioned there. */
  public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /** A view of an array from this element on. */
  public static DoubleBuffer slice(double[] array, int offset) {
    return DoubleBuffer.wrap(array, offset, array.length - offset).slice();
  }
}
