package io.chunkstore;

import java.util.List;

/**
 * Turns text into vectors. Spring AI's {@code model::embed} is one.
 *
 * <p>A search index calls it from each thread that searches or syncs, so it must be safe for as
 * many. chunkstore never stores or closes a model.
 */
@FunctionalInterface
public interface Embedder {
  /** Returns one vector for each text, in the same order and all of one length. */
  List<float[]> embed(List<String> texts);
}
