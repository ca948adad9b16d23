package io.chunkstore.search.internal.store;

import io.chunkstore.ChunkStoreException;
import java.io.EOFException;
import java.io.IOException;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.index.IndexFormatTooNewException;
import org.apache.lucene.index.IndexFormatTooOldException;
import org.jspecify.annotations.Nullable;

/** The refusals that several parts of an index share. */
public final class IndexErrors {
  private IndexErrors() {}

  public static ChunkStoreException notFound(String index) {
    return new ChunkStoreException(
        "INDEX_NOT_FOUND",
        "There is no index "
            + index
            + ". See listIndexes(), or make it with createDeltaSyncIndex.");
  }

  public static ChunkStoreException closed(String subject) {
    return new ChunkStoreException(
        "SEARCH_CLIENT_CLOSED", subject + " has been closed. Open another SearchClient.");
  }

  /** Also sets the thread's interrupt flag again. */
  public static ChunkStoreException interrupted(String index) {
    Thread.currentThread().interrupt();
    return new ChunkStoreException(
        "OPERATION_CANCELED", "Work on index " + index + " was interrupted. Run it again.");
  }

  public static ChunkStoreException newerFormat(String index, @Nullable String format) {
    return ChunkStoreException.unsupported(
        "Index %s is in format %s, which this version cannot read. Upgrade chunkstore-search."
            .formatted(index, format));
  }

  public static ChunkStoreException io(String index, IOException cause) {
    if (cause instanceof CorruptIndexException
        || cause instanceof IndexFormatTooOldException
        || cause instanceof IndexFormatTooNewException
        || cause instanceof EOFException) {
      // Of a file that is cut short, only the inner failure has the name.
      IOException named = cause.getCause() instanceof EOFException cutShort ? cutShort : cause;
      return new ChunkStoreException(
          "INDEX_DAMAGED",
          "Index %s is damaged: %s. Delete it and create it again."
              .formatted(index, named.getMessage()),
          cause);
    }
    return new ChunkStoreException(
        "INDEX_IO_ERROR",
        "The files of index %s could not be read or written: %s. Check the disk and try again."
            .formatted(index, cause),
        cause);
  }
}
