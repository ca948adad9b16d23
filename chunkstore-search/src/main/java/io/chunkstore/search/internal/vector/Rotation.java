package io.chunkstore.search.internal.vector;

import java.util.Random;

/**
 * A fixed rotation that spreads any vector evenly over all coordinates, so that their signs say
 * much about it. Stored sketches depend on it: a change here is a change of format.
 */
final class Rotation {
  private static final int ROUNDS = 2;
  private static final int MIN_WIDTH = 64;
  private static final float[][] SIGNS = signs();

  private Rotation() {}

  private static float[][] signs() {
    // The sequence of Random is part of its specification.
    Random random = new Random(1);
    float[][] signs = new float[ROUNDS][Vectors.MAX_DIMENSION];
    for (float[] round : signs) {
      for (int i = 0; i < round.length; i++) {
        round[i] = random.nextBoolean() ? 1 : -1;
      }
    }
    return signs;
  }

  /** The length of a rotated vector: a power of two, and 64 at least. */
  static int width(int dimension) {
    return Math.max(MIN_WIDTH, Integer.highestOneBit(2 * dimension - 1));
  }

  /** Rotates the difference between a vector and a center. */
  static float[] around(float[] center, float[] vector) {
    float[] rotated = new float[width(vector.length)];
    for (int i = 0; i < vector.length; i++) {
      rotated[i] = vector[i] - center[i];
    }
    float keepLength = (float) (1 / Math.sqrt(rotated.length));
    for (float[] signs : SIGNS) {
      for (int i = 0; i < rotated.length; i++) {
        rotated[i] *= signs[i] * keepLength;
      }
      hadamard(rotated);
    }
    return rotated;
  }

  /** Takes the transform's steps two at a time, which halves the loads and stores. */
  private static void hadamard(float[] values) {
    int half = 1;
    for (; 4 * half <= values.length; half *= 4) {
      for (int group = 0; group < values.length / 4; group++) {
        int i = 4 * (group & -half) + (group & (half - 1));
        float firstSum = values[i] + values[i + half];
        float firstDifference = values[i] - values[i + half];
        float secondSum = values[i + 2 * half] + values[i + 3 * half];
        float secondDifference = values[i + 2 * half] - values[i + 3 * half];
        values[i] = firstSum + secondSum;
        values[i + half] = firstDifference + secondDifference;
        values[i + 2 * half] = firstSum - secondSum;
        values[i + 3 * half] = firstDifference - secondDifference;
      }
    }
    for (int i = 0; i + half < values.length; i++) {
      float left = values[i];
      values[i] = left + values[i + half];
      values[i + half] = left - values[i + half];
    }
  }

  /** One bit for each coordinate, set where it is negative. */
  static int[] signBits(float[] rotated) {
    int[] bits = new int[rotated.length / Integer.SIZE];
    for (int i = 0; i < rotated.length; i++) {
      bits[i / Integer.SIZE] |= (Float.floatToRawIntBits(rotated[i]) >>> 31) << (i % Integer.SIZE);
    }
    return bits;
  }

  static float absoluteSum(float[] values) {
    float sum = 0;
    for (float value : values) {
      sum += Math.abs(value);
    }
    return sum;
  }
}
