package io.dogear.store.local;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.jdk.Memory;
import io.dogear.base.jdk.NativeFiles;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * Answers other hosts' requests for the files on this host's disk. A reply that is empty or too
 * short means that the file can't be read.
 */
public final class FileServer {
  /** The longest reply. */
  public static final int REPLY_BYTES = 1 << 20;

  private static final int LIST = 0;
  private static final int READ = 1;

  private final FileLayer files;

  public FileServer(FileLayer files) {
    this.files = files;
  }

  /** Writes the reply to {@link #REPLY_BYTES} of native memory, and returns the reply's length. */
  public int answer(byte[] request, long reply) {
    Decoder in = new Decoder(request, "another host's request");
    int kind = in.getByte();
    Path path = Path.of(in.getString());
    try {
      if (kind == LIST) {
        byte[] list = FileList.of(files, path).encode(new Encoder()).toBytes();
        return list.length > REPLY_BYTES
            ? 0
            : NativeFiles.buffer(reply, list.length).put(list).position();
      }
      ByteBuffer target = NativeFiles.buffer(reply, Math.min(in.getInt(), REPLY_BYTES));
      try (ReadableFile file = files.openDirect(path)) {
        file.read(target, in.getLong());
      }
      return target.position();
    } catch (IOException e) {
      return 0;
    }
  }

  /** Asks a peer for the files in one of its directories. */
  static FileList list(PeerCalls peers, int peer, Path directory) throws IOException {
    byte[] request = new Encoder().putByte(LIST).putString(directory.toString()).toBytes();
    long reply = Memory.allocate(REPLY_BYTES);
    try {
      byte[] list = new byte[peers.call(peer, request, reply, REPLY_BYTES)];
      if (list.length == 0) {
        throw new IOException("rank " + peer + " can't list " + directory);
      }
      NativeFiles.buffer(reply, list.length).get(list);
      return FileList.decode(new Decoder(list, "another host's reply"));
    } finally {
      Memory.free(reply);
    }
  }

  /** Has a peer fill native memory from one of its files. */
  static void read(PeerCalls peers, int peer, Path file, long at, long address, int bytes)
      throws IOException {
    for (int done = 0; done < bytes; done += REPLY_BYTES) {
      int piece = Math.min(bytes - done, REPLY_BYTES);
      Encoder request = new Encoder().putByte(READ).putString(file.toString());
      request.putInt(piece).putLong(at + done);
      if (peers.call(peer, request.toBytes(), address + done, piece) != piece) {
        throw new IOException("rank " + peer + " can't read " + file);
      }
    }
  }
}
