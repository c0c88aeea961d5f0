package io.dogear.files.tracking;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.Obstacles;
import io.dogear.files.jdk.JdkResources;
import java.nio.channels.Channel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The program's sockets, children and host-local outputs, whether or not it still refers to them.
 */
final class UnsavableResources {
  private static final String WAY_OUT =
      "when you have finished with it, or in an org.crac Resource";

  /** Each socket, with the place that made it. Garbage collection closes a plain socket. */
  private final Map<Object, String> sockets = Collections.synchronizedMap(new WeakHashMap<>());

  /**
   * Garbage collection does not close a channel, so these references keep the channels in sight.
   */
  private final Set<Channel> channels = ConcurrentHashMap.newKeySet();

  private final Set<Path> localFiles = ConcurrentHashMap.newKeySet();
  final ChildProcesses children = new ChildProcesses();

  /** A socket, a selectable channel or a {@link Process} has been made at this place. */
  void acquired(Object resource, String place) {
    if (resource instanceof Process child) {
      children.started(child, place);
    } else {
      sockets.put(resource, place);
      if (resource instanceof Channel channel) {
        channels.removeIf(old -> !old.isOpen());
        channels.add(channel);
      }
    }
  }

  boolean forgetLocal(Path file) {
    return localFiles.remove(file);
  }

  void wroteLocally(Path file) {
    localFiles.add(file);
  }

  /** Declines if anything but a socket is still there. */
  void check() {
    Obstacles obstacles = new Obstacles();
    obstacles.check(children::check);
    localFiles.removeIf(file -> !Files.isRegularFile(file));
    for (Path file : localFiles) {
      obstacles.add(
          new CheckpointDeclinedException(
              "output "
                  + file
                  + " is on a disk that the other hosts don't see; write it to a shared file system, or delete it "
                  + WAY_OUT));
    }
    obstacles.throwIfAny();
  }

  /** Adds the open sockets, unless the heap has named as many by their variables. */
  void checkSockets(Obstacles obstacles) {
    List<String> places = new ArrayList<>();
    synchronized (sockets) {
      sockets.forEach(
          (socket, place) -> {
            if (JdkResources.isOpen(socket) && !places.contains(place)) {
              places.add(place);
            }
          });
    }
    long named = obstacles.reasons().stream().filter(text -> text.contains("a socket (")).count();
    for (String place : places.size() > named ? places : List.<String>of()) {
      obstacles.add(
          new CheckpointDeclinedException(
              "a socket or pipe, made by " + place + ", is open; close it " + WAY_OUT));
    }
  }
}
