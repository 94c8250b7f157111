// A CUDA graph keeps its arguments, so it is this count that gives each replay other random numbers.

#define GRID_CONSTANT

struct Replays {
  unsigned long long* count;
};

extern "C" __global__ void pixfuse_count_replays(const GRID_CONSTANT Replays replays) { ++*replays.count; }
