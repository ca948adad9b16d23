/** Times every public operation once, to find any that is out of proportion. */
@NullMarked
package io.chunkstore.benchmarks.survey;

import org.jspecify.annotations.NullMarked;
