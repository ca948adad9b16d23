/**
 * The rules of Delta's change data feed. Nothing here reads or writes a file: the caller does.
 *
 * <p>These types are public for {@code chunkstore-core} alone, and may change in any release.
 * Applications read the feed through {@code ChunkTable}.
 */
@NullMarked
package io.chunkstore.cdf;

import org.jspecify.annotations.NullMarked;
