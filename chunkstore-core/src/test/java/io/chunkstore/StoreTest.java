package io.chunkstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** A store in memory for each test, and the helpers that most tests want. */
abstract class StoreTest {
  protected final ChunkStore store = ChunkStore.inMemory();

  @AfterEach
  void closeStore() {
    store.close();
  }

  protected DataFrame frame(String schema, Row... rows) {
    return store.createDataFrame(List.of(rows), schema);
  }

  protected List<Row> rows(String query) {
    return store.sql(query).collect();
  }

  protected DataFrame chunks(Chunk... chunks) {
    return store.createDataFrame(List.of(chunks), Chunk.class);
  }

  /** A chunk of the document that its key starts with: "a1" is chunk 1 of "a.md". */
  protected static Chunk chunk(String key, String text) {
    return new Chunk(
        key, text, key.charAt(0) + ".md", Integer.parseInt(key.substring(1)), Map.of());
  }

  protected ChunkTable chunkTable(Chunk... chunks) {
    return ChunkTable.builder(store).rows(chunks(chunks)).writeTo("chunks").create();
  }

  @CanIgnoreReturnValue
  protected static ChunkStoreException assertRefused(String code, Runnable action) {
    ChunkStoreException refusal = assertThrows(ChunkStoreException.class, action::run);
    assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
    return refusal;
  }
}
