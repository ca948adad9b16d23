package io.chunkstore;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeFeedTest extends StoreTest {
  private static List<String> keys(DataFrame rows) {
    return rows.select("chunk_id").collect(String.class);
  }

  @Test
  void aCursorGivesTheNetChangeByKey() {
    ChunkTable table = chunkTable(chunk("a0", "x"), chunk("a1", "y"), chunk("b0", "z"));
    ChangeSet start = table.changesSince(null);
    assertThat(start.isSnapshot()).isTrue();
    table.update("chunk_id = 'a0'", Map.of("chunk_to_embed", "'edited'"));
    table.append(chunks(chunk("c0", "brief"), chunk("d0", "stays")));
    table.delete("chunk_id IN ('a1', 'c0')");

    ChangeSet changes = table.changesSince(start.cursor());
    assertThat(changes.isSnapshot()).isFalse();
    assertThat(changes.upserts().collect(Chunk.class))
        .containsExactly(chunk("a0", "edited"), chunk("d0", "stays"));
    assertThat(changes.deletes().collect(Chunk.class)).containsExactly(chunk("a1", "y"));
    assertThat(keys(start.upserts())).containsExactly("a0", "a1", "b0");

    ChangeSet caughtUp = table.changesSince(changes.cursor());
    assertThat(caughtUp.upserts().count() + caughtUp.deletes().count()).isZero();
    assertThat(caughtUp.cursor()).isEqualTo(changes.cursor());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 200, 7000})
  void oldImagesComeBeforeNewOnesHoweverManyThereAre(int rows) {
    IntFunction<String> text = row -> ("text " + row).repeat(100);
    ChunkTable table =
        chunkTable(
            IntStream.range(0, rows)
                .mapToObj(row -> chunk("a" + row, text.apply(row)))
                .toArray(Chunk[]::new));
    Chunk[] edited =
        IntStream.rangeClosed(1, rows)
            .mapToObj(row -> chunk("a" + row, text.apply(-row)))
            .toArray(Chunk[]::new);

    DataFrame changes = table.changes(table.upsert(chunks(edited)).version());

    assertThat(changes.select("_change_type").collect(String.class))
        .isEqualTo(
            Stream.of(
                    Collections.nCopies(rows - 1, "update_preimage"),
                    Collections.nCopies(rows - 1, "update_postimage"),
                    List.of("insert"))
                .flatMap(List::stream)
                .toList());
    assertThat(changes.where("_change_type != 'update_preimage'").collect(Chunk.class))
        .isEqualTo(List.of(edited));
    assertThat(table.toDF().where("chunk_id != 'a0'").collect(Chunk.class))
        .isEqualTo(List.of(edited));
  }

  @Test
  void deletingOneOfTwoRowsOfAKeyIsAnUpsertOfTheOther() {
    ChunkTable table = chunkTable(chunk("a0", "one"), chunk("a0", "two"));
    String cursor = table.changesSince(null).cursor();
    table.delete("chunk_to_embed = 'one'");
    assertThat(table.changesSince(cursor).upserts().collect(Chunk.class))
        .containsExactly(chunk("a0", "two"));
    assertThat(table.changesSince(cursor).deletes().count()).isZero();
  }

  @Test
  void aCursorThatCannotBeContinuedGivesASnapshot() {
    ChunkTable table = chunkTable(chunk("a0", "x"));
    String cursor = table.changesSince(null).cursor();
    chunks(chunk("b0", "y")).writeTo("chunks").replace();
    ChangeSet replaced = table.changesSince(cursor);
    assertThat(replaced.snapshotReason().orElseThrow()).contains("replaced");
    table.append(chunks(chunk("c0", "z")));
    assertThat(keys(table.changesSince(replaced.cursor()).upserts())).containsExactly("b0", "c0");
    assertRefused("INVALID_CHANGE_CURSOR", () -> table.changesSince("7"));
  }

  @Test
  void aRangeFromBeforeTheFeedSaysWhereItStarts() {
    ChunkTable table = chunks(chunk("a0", "x")).writeTo("chunks").create();
    table.append(chunks(chunk("a1", "y")));
    ChunkTable.builder(store).rows(chunks(chunk("b0", "z"))).writeTo("chunks").replace();
    assertThat(assertRefused("DELTA_MISSING_CHANGE_DATA", () -> table.changes(0, 1)))
        .hasMessageContaining("starts at version 2");
    assertRefused("DELTA_CDC_START_VERSION_AFTER_LATEST", () -> table.changes(3));
  }

  @Test
  void aRangeCanBeGivenByTime() {
    ChunkTable table = chunkTable(chunk("a0", "x"));
    table.append(chunks(chunk("b0", "y")));
    table.append(chunks(chunk("c0", "z")));
    List<Instant> times = table.changes(0).select("_commit_timestamp").collect(Instant.class);
    assertThat(keys(table.changes(times.get(1)))).containsExactly("b0", "c0");
    assertThat(keys(table.changes(times.get(0).plusNanos(1000), times.get(1))))
        .containsExactly("b0");
    assertThat(keys(table.asOf(times.get(1)))).containsExactly("a0", "b0");
  }

  @Test
  void reservedNamesAreRefusedInAnyCase() {
    DataFrame reserved = frame("chunk_id STRING, _Change_Type STRING", Row.of("a", "b"));
    assertRefused(
        "DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS",
        () -> ChunkTable.builder(store).rows(reserved).writeTo("t").create());
    chunkTable();
    assertRefused(
        "RESERVED_CDC_COLUMNS_ON_WRITE",
        () -> reserved.writeTo("chunks").option("mergeSchema", true).append());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowTrackingGivesAFeedWithoutChangeFiles(boolean deletionVectors) {
    ChunkTable table =
        frame("id INT, n INT", Row.of(1, 10), Row.of(2, 20), Row.of(3, 30))
            .writeTo("t")
            .tableProperty("delta.enableRowTracking", "true")
            .tableProperty("delta.enableDeletionVectors", String.valueOf(deletionVectors))
            .create();
    table.update("id = 2", Map.of("n", "n + 1"));
    table.delete("id = 1");
    table.update("id = 2", Map.of("n", "n"));
    assertThat(table.changes(1).select("id", "n", "_change_type", "_commit_version").collect())
        .containsExactly(
            Row.of(2, 20, "update_preimage", 1L),
            Row.of(2, 21, "update_postimage", 1L),
            Row.of(1, 10, "delete", 2L),
            Row.of(2, 21, "update_preimage", 3L),
            Row.of(2, 21, "update_postimage", 3L));
  }
}
