// The fake driver's streams, events and graphs. While a thread captures, all of its work goes into the graph.
#include <bit>
#include <chrono>
#include <mutex>
#include <utility>
#include <vector>

#include "cuda/shim/fake.hpp"

using namespace pf::cuda;  // NOLINT(google-build-using-namespace)
using namespace pf::shim;  // NOLINT(google-build-using-namespace)

namespace {

using Work = std::vector<std::function<void()>>;

struct Stream {
  std::recursive_mutex mutex;
  Work waiting;
};

struct Event {
  std::chrono::steady_clock::time_point time;
};

thread_local Work* capture = nullptr;

/// Null for the default streams, whose handles are small numbers.
Stream* stream_of(Handle handle) {
  return std::bit_cast<Address>(handle) > 2 ? static_cast<Stream*>(handle) : nullptr;
}

template <class T>
Result destroy(Handle handle) {
  delete static_cast<T*>(handle);
  return 0;
}

}  // namespace

void pf::shim::enqueue(Handle stream, std::function<void()> work) {
  if (capture != nullptr) return capture->push_back(std::move(work));
  if (stream_of(stream) == nullptr) return work();
  const std::lock_guard lock(stream_of(stream)->mutex);
  stream_of(stream)->waiting.push_back(std::move(work));
}

bool pf::shim::is_capturing() { return capture != nullptr; }

// NOLINTBEGIN(readability-named-parameter)
extern "C" {

Result cuStreamCreate(Handle* stream, unsigned) { return answer(stream, new Stream); }

Result cuStreamDestroy_v2(Handle stream) {
  cuStreamSynchronize(stream);
  return destroy<Stream>(stream);
}

Result cuStreamSynchronize(Handle handle) {
  if (Stream* const stream = stream_of(handle); stream != nullptr && capture == nullptr) {
    const std::lock_guard lock(stream->mutex);
    for (const auto& work : std::exchange(stream->waiting, {})) work();
  }
  return 0;
}

// An event has always happened, as recording it catches up with its stream.
Result cuEventCreate(Handle* event, unsigned) { return answer(event, new Event); }
Result cuEventDestroy_v2(Handle event) { return destroy<Event>(event); }
Result cuEventQuery(Handle) { return 0; }
Result cuStreamWaitEvent(Handle, Handle, unsigned) { return 0; }

Result cuEventRecord(Handle event, Handle stream) {
  cuStreamSynchronize(stream);
  return answer(&static_cast<Event*>(event)->time, std::chrono::steady_clock::now());
}

Result cuEventElapsedTime(float* milliseconds, Handle start, Handle stop) {
  const std::chrono::duration<float, std::milli> time =
      static_cast<Event*>(stop)->time - static_cast<Event*>(start)->time;
  return answer(milliseconds, time.count());
}

Result cuStreamIsCapturing(Handle, int* status) { return answer(status, capture != nullptr ? 1 : 0); }
Result cuStreamBeginCapture_v2(Handle, int) { return answer(&capture, new Work); }
Result cuStreamEndCapture(Handle, Handle* graph) { return answer(graph, std::exchange(capture, nullptr)); }
Result cuGraphDestroy(Handle graph) { return destroy<Work>(graph); }
Result cuGraphExecDestroy(Handle graph) { return destroy<Work>(graph); }

Result cuGraphInstantiateWithFlags(Handle* instance, Handle graph, unsigned long long) {
  return answer(instance, new Work(*static_cast<Work*>(graph)));
}

Result cuGraphLaunch(Handle graph, Handle stream) {
  for (const auto& work : *static_cast<Work*>(graph)) enqueue(stream, work);
  return 0;
}
}
// NOLINTEND(readability-named-parameter)
