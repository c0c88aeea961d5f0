package io.dogear.files.rollback;

import java.util.List;

/** A file's size and attributes, and its bytes in the ranges that a step changes. */
record FileVersion(long size, long modified, int mode, List<FileContent.Piece> pieces) {}
