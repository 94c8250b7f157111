// Carves buffer sets from two allocations.
#include "rotation.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/views.hpp"

namespace pf::bench {

int sets_to_defeat_cache(const Frames& frames, const cuda::Specs& specs) {
  const std::size_t touched = frames.in_place ? dense_bytes(frames.in.shape) : frames.bytes_moved();
  return std::max(2, static_cast<int>(ceil_div(std::size_t{8} * specs.l2_bytes, touched)));
}

Rotation::Rotation(const Site& site, const Frames& frames, const Bytes& input, int sets)
    : stream_(site.stream),
      frames_(frames),
      sets_(sets),
      input_stride_(round_up(std::max<std::size_t>(frames.in.buffer_bytes(), 1), buffer_alignment)),
      output_stride_(round_up(frames.out.buffer_bytes(), buffer_alignment)),
      inputs_(site.gpu.allocate(input_stride_ * (sets + 1))),
      outputs_(frames.in_place ? inputs_ : site.gpu.allocate(output_stride_ * sets)) {
  stream_.copy(input.data(), this->input(sets_), input.size());
  spread_input();
  stream_.wait();
}

std::byte* Rotation::input(int set) const {
  return static_cast<std::byte*>(inputs_.get()) + set * input_stride_;
}

std::byte* Rotation::output(int set) const {
  return static_cast<std::byte*>(outputs_.get()) + set * output_stride_;
}

void Rotation::spread_input() const {
  for (int set = 0; set < sets_; ++set) stream_.copy(input(sets_), input(set), frames_.in.buffer_bytes());
}

void Rotation::call_on_each(const Call& call) const {
  for (int set = 0; set < sets_; ++set) {
    call(frames_.in.view(input(set), Device::cuda()), frames_.out.view(output(set), Device::cuda()));
  }
}

void Rotation::restore_inputs() const {
  if (frames_.in_place) spread_input();
}

Bytes Rotation::output_of(const std::function<void()>& enqueue) const {
  Bytes bytes(frames_.out.buffer_bytes());
  stream_.fill(output(sets_ - 1), unwritten, bytes.size());
  restore_inputs();
  enqueue();
  stream_.copy(output(sets_ - 1), bytes.data(), bytes.size());
  stream_.wait();
  return bytes;
}

}  // namespace pf::bench
