package io.chunkstore.spark.differential;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The one source of chance in a run, so that its seed repeats it. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }

  /** The text, or none. */
  String maybe(int chance, String text) {
    return percent(chance) ? text : "";
  }

  /** Between one and {@code most} of the choices, in any order. */
  <T> List<T> some(int most, List<T> choices) {
    return shuffled(choices).subList(0, between(1, Math.min(most, choices.size())));
  }

  <T> List<T> shuffled(List<T> choices) {
    List<T> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, new Random(random.nextLong()));
    return shuffled;
  }

  String list(int least, int most, Supplier<String> item) {
    return Stream.generate(item).limit(between(least, most)).collect(joining(", "));
  }
}
