// What the host and the kernels of the JPEG decoder share. Both compile this file.

// A thread decodes a piece of a picture's stream, and a block of threads a chunk.
constexpr u32 piece_bytes = 128, chunk_pieces = 128, chunk_bytes = piece_bytes * chunk_pieces;
// A piece's last symbol runs on into the next word, and a reader is two words ahead. The sum is odd, so the
// pieces in shared memory start on different banks.
constexpr u32 staged_piece_words = piece_bytes / 4 + 3;
constexpr u32 table_threads = 256, unstuff_threads = 256, sum_threads = 256, transform_threads = 128;
// The 8x8 blocks that a block of threads transforms.
constexpr u32 transform_blocks = 2 * transform_threads;
// Codes of up to so many bits take one look into a table.
constexpr u32 quick_bits = 10;

// As a file gives them: how many there are of each length, and their symbols.
struct HuffmanCodes {
  u8 counts[16], symbols[256];
};

// Its entries are those of a Symbol.
struct alignas(16) HuffmanTable {
  u16 quick[1 << quick_bits];  // By the next bits of the stream. 0 where they hold no whole code.
  u16 in_order[256];           // By the number of the code.
  u32 limits[16];              // For each length: the next 16 bits start with a longer code from here on.
  int offsets[16];             // For each length: from a code to its number.
};

// The two tables of a block. Components and pictures that have the same codes may share one.
struct Coder {
  HuffmanTable dc, ac;
};

// A sum of DC differences for each component. They wrap, as libjpeg's do.
struct alignas(8) DcSums {
  u16 of[3];
};

struct alignas(16) Piece {
  u16 entry, exit;  // The State in which its decoding starts, and that in which the next piece's has to.
  // First those of the piece itself, and then those of all the pieces before it.
  u32 blocks;  // That end in it.
  DcSums dc;
};

// Where an 8x8 block lies in the stream.
struct alignas(8) CodedBlock {
  u32 position;  // Of its DC symbol, in bits.
  u16 dc;        // The sum of its component's differences within the piece, up to and with its own.
  u16 dc_bits;
};

// What the unstuffing of some bytes leaves.
struct Tally {
  u32 bytes, restarts;
};

// Why a picture is left to the host. Each has a byte of its own, which no kernel both reads and writes.
struct alignas(4) Irregularity {
  u8 markers;        // They are out of order, too few or too many, or the last does not end the picture.
  u8 never_in_step;  // Its decoders would take too long to fall into step.
  u8 codes;          // A code is in no table, or the blocks do not end where the markers are.
  u8 coefficients;   // They are so large that libjpeg's own transforms disagree.
};

struct Component {
  u8* samples;
  u32 pitch, step;   // The bytes from a sample to the one below, and to the next.
  u32 across, down;  // Its blocks in a unit.
  u32 first_block;   // Within a unit.
  u32 coder;
  u16 quantizers[64];  // Row by row.
};

// A unit is the blocks of all components for one rectangle of pixels. An interval ends with a marker.
struct Picture {
  u64 coded_at;     // Where its bytes start among those of the batch.
  u32 coded_bytes;  // They end with a marker, at the latest.
  u32 first_chunk;
  u32 blocks, unit_blocks, units_across, interval_blocks, intervals;
  u32 coder_count;
  u32 components_of, coders_of;  // Two bits for each block of a unit.
  u32 period;                    // After so many blocks the coders repeat, which may be within a unit.
  u32 end;                       // Of its scan, in its bytes. The host sets it to the greatest number.
  const Coder* coders;
  u32* markers;  // The bit of the stream at which each interval ends.
  CodedBlock* coded_blocks;
  Component components[3];
};

// A box of one component's blocks that goes through the inverse DCT.
struct BlockBox {
  u32 first_group;  // The first block of threads that works on it.
  u32 picture, component;
  u32 left, top, across, blocks;
};

// The argument of every kernel.
struct Batch {
  Picture* pictures;
  const u8* coded;
  const HuffmanCodes* codes;  // For each table of each coder.
  Coder* coders;
  Irregularity* irregularities;  // For each picture.
  Tally* tallies;                // For each chunk.
  // Without stuffed bytes and markers, as words whose highest bit comes first. A picture's starts at its
  // first chunk.
  u32* streams;
  Piece* pieces;
  const BlockBox* boxes;
  u32 picture_count, box_count;
};
