package io.chunkstore;

/**
 * What a write did.
 *
 * @param version the version that the write made, or the current one if it made none; -1 for a
 *     folder of files, which has no versions
 * @param committed whether it made a version; a write that changes nothing makes none
 * @param skipped whether it was skipped because the table already has its {@code txnVersion}
 * @param inserted the number of rows added
 * @param updated the number of rows replaced by new ones
 * @param deleted the number of rows removed
 * @param deadLetters the number of rows that went to the dead-letter table
 */
public record WriteResult(
    long version,
    boolean committed,
    boolean skipped,
    long inserted,
    long updated,
    long deleted,
    long deadLetters) {
  /** Creates the result of a write that had no dead letters. */
  public WriteResult(
      long version, boolean committed, boolean skipped, long inserted, long updated, long deleted) {
    this(version, committed, skipped, inserted, updated, deleted, 0);
  }

  @Override
  public String toString() {
    if (version < 0) {
      return committed ? inserted + " rows written to files" : "no files written";
    }
    if (committed) {
      return "version %s: %s inserted, %s updated, %s deleted"
              .formatted(version, inserted, updated, deleted)
          + (deadLetters == 0 ? "" : ", " + deadLetters + " dead letters");
    }
    return (skipped ? "skipped, as this txnVersion was written before" : "nothing changed")
        + "; still version "
        + version;
  }
}
