package io.dogear.itests.messages;

import mpi.MPI;

/**
 * Faults that other checkpointers have shipped, each as a piece of a program for three ranks that
 * fails if the fault is there. As a program, it plays them all and names each one that passes.
 */
enum Scene {
  PADDED_STRUCT(DatatypeScenes::paddedStruct, 1),
  COLUMN(DatatypeScenes::column, 1),
  BOUNDS(DatatypeScenes::bounds, 1),
  LARGER_RECEIVE(DatatypeScenes::largerReceive, 1),
  OTHER_TYPE(DatatypeScenes::otherType, 1),
  EMPTY_MESSAGE(DatatypeScenes::emptyMessage, 1),
  LARGE_SEND(DatatypeScenes::largeSend, 1),
  PERSISTENT_REQUESTS(RequestScenes::persistentRequests, 2),
  SEND_AND_ISEND(RequestScenes::sendAndIsend, 1),
  FREED_COMMUNICATOR(RequestScenes::freedCommunicator, 1),
  WILDCARDS(RequestScenes::wildcards, 1),
  NOTHING_TO_DRAIN(RequestScenes::nothingToDrain, 1),
  CANCEL(RequestScenes::cancel, 1),
  EVERY_KIND_OF_REQUEST(RequestScenes::everyKind, 1),
  REFUSED_ON_ONE_RANK(CommunicatorScenes::refusedOnOneRank, 0),
  INTERCOMMUNICATOR(CommunicatorScenes::intercommunicator, 1),
  ONE_BROADCAST_APART(CommunicatorScenes::oneBroadcastApart, 1),
  FINISHED_COLLECTIVE(CommunicatorScenes::finishedCollective, 1),
  SECOND_GENERATION(CommunicatorScenes::secondGeneration, 2),
  NEIGHBOURS(CommunicatorScenes::neighbours, 1),
  /** Played by {@link #main}: the other ranks are in Finalize while rank 0 works. */
  NEAR_THE_END(null, 1);

  interface Play {
    void on(MessageStage stage) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker") // A method reference.
  private final Play play;

  final int checkpoints;

  Scene(Play play, int checkpoints) {
    this.play = play;
    this.checkpoints = checkpoints;
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    MessageStage stage = new MessageStage(args[0].equals("kill"));
    for (Scene scene : values()) {
      if (scene.play != null) {
        scene.play.on(stage);
        MessageStage.expect(stage.curtain(), scene.checkpoints);
      } else if (stage.rank == 0) {
        Thread.sleep(100);
        stage.checkpointAlone();
      }
      if (stage.rank == 0) {
        System.out.println(scene);
      }
    }
    MPI.Finalize();
  }
}
