// Captures, replays and times CUDA graphs.
#include "cuda/driver/stream.hpp"

namespace pf::cuda {
namespace {

Owned new_stream() {
  Handle stream = nullptr;
  check(driver().stream_create(&stream, stream_non_blocking), "making a stream");
  return {stream, driver().stream_destroy};
}

Owned new_event(unsigned flags) {
  Handle event = nullptr;
  check(driver().event_create(&event, flags), "making an event");
  return {event, driver().event_destroy};
}

}  // namespace

void follow(Handle stream, Handle other) {
  const Owned event = new_event(event_untimed);
  check(driver().event_record(event.get(), other), "recording an event");
  check(driver().stream_wait(stream, event.get(), 0), "joining two streams");
}

Stream::Stream() : stream_(new_stream()) {}

void Stream::copy(const void* from, void* to, std::size_t bytes) const {
  if (bytes == 0) return;
  check(driver().copy(address_of(to), address_of(from), bytes, handle()), "copying");
}

void Stream::fill(void* to, std::byte value, std::size_t bytes) const {
  check(driver().fill(address_of(to), std::to_integer<unsigned char>(value), bytes, handle()),
        "filling a buffer");
}

void Stream::wait() const { check(driver().synchronize(handle()), "waiting for the stream"); }

Graph Stream::capture(const std::function<void()>& enqueue) const {
  Handle nodes = nullptr;
  check(driver().capture_begin(handle(), capture_relaxed), "starting a capture");
  try {
    enqueue();
  } catch (...) {
    if (driver().capture_end(handle(), &nodes) == 0) driver().graph_destroy(nodes);
    throw;
  }
  check(driver().capture_end(handle(), &nodes), "ending a capture");
  const Owned owner(nodes, driver().graph_destroy);
  Handle graph = nullptr;
  check(driver().graph_instantiate(&graph, nodes, 0), "instantiating a graph");
  return {graph, driver().graph_instance_destroy};
}

void Stream::replay(const Graph& graph) const {
  check(driver().graph_launch(graph.get(), handle()), "replaying a graph");
}

double Stream::time(const std::function<void()>& enqueue) const {
  const Owned start = new_event(0);
  const Owned stop = new_event(0);
  // A first pass hides the launch of the second, and leaves this job's own writes in the L2 cache,
  // so that it does not pay for flushing another's.
  enqueue();
  check(driver().event_record(start.get(), handle()), "recording an event");
  enqueue();
  check(driver().event_record(stop.get(), handle()), "recording an event");
  wait();
  float milliseconds = 0;
  check(driver().event_milliseconds(&milliseconds, start.get(), stop.get()), "reading a time");
  return 1000.0 * milliseconds;
}

}  // namespace pf::cuda
