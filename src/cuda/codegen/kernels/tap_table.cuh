// Builds tables of taps in double, as ir::TapTable does on the host. A thread makes a row.

struct TableJob {
  Plane words;
  double columns, rows, arguments[formula_arguments];
};

struct TableJobs {
  const u8* records;
  i64 batch;  // So many in turn are of the images of one plane.
};

INLINE u32 weight_bits(double weight) {
  if constexpr (fraction_bits < 0) {
    return as_int(float(weight));
  } else {
    return int(weight * (1 << most(fraction_bits, 0)) + (weight < 0 ? -0.5 : 0.5));
  }
}

extern "C" __global__ void pixfuse_tap_tables(const GRID_CONSTANT TableJobs jobs) {
  const TableJob job =
      *reinterpret_cast<const TableJob*>(jobs.records + i64(blockIdx.x) * record_bytes + plane_at);
  u8* const table = job.words.data + blockIdx.x % u32(jobs.batch) * job.words.batch_stride;
  const int columns = int(job.columns), rows = int(job.rows);
  for (int output = blockIdx.y * blockDim.x + threadIdx.x; output < rows; output += gridDim.y * blockDim.x) {
    const Taps taps = taps_of(job.arguments, output, 0);
    const int count = int(taps.end - taps.first);
    const auto weight = [&](int k) { return taps_of(job.arguments, output, taps.first + k).weight; };
    double total = 0;
#pragma unroll 1
    for (int k = 0; k < count; ++k) total += weight(k);
    u32* const row = reinterpret_cast<u32*>(table + output * job.words.pitch);
    row[0] = int(taps.first), row[1] = count;
#pragma unroll 1
    for (int k = 0; k < columns - 2; ++k)
      row[2 + k] = k < count && total != 0 ? weight_bits(weight(k) / total) : 0;
  }
}
