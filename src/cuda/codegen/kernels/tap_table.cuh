// Builds tables of taps, as ir::TapTable does on the host. A thread makes a row. This is the only kernel that
// uses double.

struct TableJob {
  u32* words;
  double columns, rows, arguments[formula_arguments];
};

struct TableJobs {
  const TableJob* all;
};

INLINE u32 weight_bits(double weight) {
  if constexpr (fraction_bits < 0) {
    return as_int(float(weight));
  } else {
    return int(weight * (1 << most(fraction_bits, 0)) + (weight < 0 ? -0.5 : 0.5));
  }
}

extern "C" __global__ void pixfuse_tap_tables(const GRID_CONSTANT TableJobs jobs) {
  const TableJob job = jobs.all[blockIdx.x];
  const int columns = int(job.columns), rows = int(job.rows);
  for (int output = blockIdx.y * blockDim.x + threadIdx.x; output < rows; output += gridDim.y * blockDim.x) {
    const Taps taps = taps_of(job.arguments, output, 0);
    const int count = int(taps.end - taps.first);
    const auto weight = [&](int k) { return taps_of(job.arguments, output, taps.first + k).weight; };
    double total = 0;
#pragma unroll 1
    for (int k = 0; k < count; ++k) total += weight(k);
    u32* const row = job.words + i64(output) * columns;
    row[0] = int(taps.first), row[1] = count;
#pragma unroll 1
    for (int k = 0; k < columns - 2; ++k)
      row[2 + k] = k < count && total != 0 ? weight_bits(weight(k) / total) : 0;
  }
}
