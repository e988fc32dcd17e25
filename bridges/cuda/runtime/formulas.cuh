// Formulas, as in the simulator.

SL_DEVICE unsigned sl_fold(unsigned long long value) {
  return (unsigned)value ^ (unsigned)(value >> 32);
}

SL_DEVICE unsigned long long sl_mix(unsigned long long value) {
  value += 0x9E3779B97F4A7C15;
  value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
  value = (value ^ value >> 27) * 0x94D049BB133111EB;
  return value ^ value >> 31;
}

SL_DEVICE long long sl_random(unsigned long long seed, long long index, long long count) {
  return sl_mix(seed << 32 ^ index) % count;
}

SL_DEVICE long long sl_shuffle(long long seed, unsigned long long index, unsigned long long count) {
  unsigned bits = 64 - __clzll(count - 1);
  do {
    unsigned long long key = seed;
    for (int round = 0; round < 4; round++) {
      key = sl_mix(key);
      index = (index * (key | 1) + (key >> 32)) & ((1ULL << bits) - 1);
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= count);
  return index;
}

// The node at a place along a ring.
SL_DEVICE char *sl_node(char *ring, long long place, long long nodes, long long stride,
                        long long seed) {
  return ring + stride * (seed ? sl_shuffle(seed, place, nodes) : place);
}

// Lets a grid of any size visit `count` elements.
#define SL_EACH(index, count)                                                                      \
  for (long long index = blockIdx.x * blockDim.x + threadIdx.x; index < (count);                   \
       index += gridDim.x * blockDim.x)

__global__ void sl_link(char *ring, long long nodes, long long stride, long long seed) {
  SL_EACH(place, nodes) {
    *(char **)sl_node(ring, place, nodes, stride, seed) =
        sl_node(ring, (place + 1) % nodes, nodes, stride, seed);
  }
}
