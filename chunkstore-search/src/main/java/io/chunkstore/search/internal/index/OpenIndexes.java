package io.chunkstore.search.internal.index;

import io.chunkstore.ChunkStore;
import io.chunkstore.search.internal.store.IndexErrors;
import io.chunkstore.search.internal.store.IndexFolder;
import io.chunkstore.spi.IndexCatalog;
import io.chunkstore.spi.IndexEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.store.Lock;
import org.apache.lucene.util.IOUtils;

/** The indexes that one client has open, and their entries in the catalog. */
public final class OpenIndexes implements AutoCloseable {
  private final ChunkStore store;
  private final Map<String, OpenIndex> byId = new HashMap<>();
  private volatile boolean closed;

  public OpenIndexes(ChunkStore store) {
    this.store = store;
  }

  public IndexCatalog catalog() {
    checkOpen();
    return IndexCatalog.of(store);
  }

  public IndexEntry require(String name) {
    return catalog().find(name).orElseThrow(() -> IndexErrors.notFound(name));
  }

  public synchronized OpenIndex open(IndexEntry entry) {
    checkOpen();
    return byId.computeIfAbsent(entry.id(), id -> new OpenIndex(store, entry));
  }

  /** Deletes the content before the entry, so that a crash leaves no rows that nobody can name. */
  public void delete(IndexEntry entry) {
    OpenIndex open;
    synchronized (this) {
      open = byId.get(entry.id());
    }
    if (open != null) {
      open.closeAsDeleted();
      synchronized (this) {
        byId.remove(entry.id());
      }
    }
    try (IndexFolder folder = IndexFolder.open(store, entry)) {
      try (Lock lock = folder.lock(this::checkOpen)) {
        lock.ensureValid();
        folder.clear();
        if (catalog()
            .find(entry.name())
            .filter(found -> found.id().equals(entry.id()))
            .isPresent()) {
          catalog().drop(entry.name());
        }
      }
      folder.remove(store);
    } catch (IOException e) {
      throw IndexErrors.io(entry.name(), e);
    }
  }

  private void checkOpen() {
    if (closed) {
      throw IndexErrors.closed("This client");
    }
  }

  @Override
  public void close() {
    List<Closeable> open = new ArrayList<>();
    synchronized (this) {
      closed = true;
      byId.values().forEach(index -> open.add(index::close));
    }
    try {
      IOUtils.close(open);
    } catch (IOException e) {
      throw new AssertionError("An index reports its own failures unchecked.", e);
    }
  }
}
