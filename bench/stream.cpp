// Captures, replays and times CUDA graphs.
#include "stream.hpp"

namespace pf::bench {
namespace {

using cuda::address_of;
using cuda::check;
using cuda::driver;
using cuda::Handle;
using cuda::streams;

Owned new_stream() {
  Handle stream = nullptr;
  check(streams().stream_create(&stream, cuda::stream_non_blocking), "making a stream");
  return {stream, streams().stream_destroy};
}

Owned new_event() {
  Handle event = nullptr;
  check(driver().event_create(&event, 0), "making an event");
  return {event, driver().event_destroy};
}

}  // namespace

Stream::Stream() : stream_(new_stream()), start_(new_event()), stop_(new_event()) {}

void Stream::copy(const void* from, void* to, std::size_t bytes) const {
  if (bytes == 0) return;
  check(driver().copy(address_of(to), address_of(from), bytes, handle()), "copying");
}

void Stream::fill(void* to, std::byte value, std::size_t bytes) const {
  static auto* const set =
      driver().library.function<cuda::Result(cuda::Address, unsigned char, std::size_t, Handle)>(
          "cuMemsetD8Async");
  check(set(address_of(to), std::to_integer<unsigned char>(value), bytes, handle()), "filling a buffer");
}

void Stream::wait() const { check(driver().synchronize(handle()), "waiting for the stream"); }

Graph Stream::capture(const std::function<void()>& enqueue) const {
  Handle nodes = nullptr;
  check(streams().capture_begin(handle(), cuda::capture_relaxed), "starting a capture");
  try {
    enqueue();
  } catch (...) {
    if (streams().capture_end(handle(), &nodes) == 0) streams().graph_destroy(nodes);
    throw;
  }
  check(streams().capture_end(handle(), &nodes), "ending a capture");
  const Owned owner(nodes, streams().graph_destroy);
  Handle graph = nullptr;
  check(streams().graph_instantiate(&graph, nodes, 0), "instantiating a graph");
  return {graph, streams().graph_instance_destroy};
}

void Stream::replay(const Graph& graph) const {
  check(streams().graph_launch(graph.get(), handle()), "replaying a graph");
}

double Stream::time(const std::function<void()>& enqueue) const {
  // A first pass hides the launch of the second, and leaves this job's own writes in the L2 cache,
  // so that no contender pays for flushing another's.
  enqueue();
  check(driver().event_record(start_.get(), handle()), "recording an event");
  enqueue();
  check(driver().event_record(stop_.get(), handle()), "recording an event");
  wait();
  float milliseconds = 0;
  check(streams().event_milliseconds(&milliseconds, start_.get(), stop_.get()), "reading a time");
  return 1000.0 * milliseconds;
}

}  // namespace pf::bench
