// A GPU takes as many images at a time as it has room for. On the CPU, each thread decodes an image and runs
// on it while it is in the cache. Either makes only the pixels that the pipeline reads.
#include "runtime/encoded_run.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/interruption.hpp"
#include "base/worker_pool.hpp"
#include "runtime/batch_parts.hpp"
#include "runtime/devices.hpp"
#include "runtime/runner.hpp"

namespace pf::runtime {
namespace {

/// Asking how much memory is free takes long, so a run that needs less does not ask.
constexpr std::size_t surely_free_bytes = std::size_t{256} << 20U;
/// A larger group would be no quicker.
constexpr std::size_t max_group_bytes = std::size_t{2} << 30U;
/// Finding the boxes that the pipeline reads of fewer images takes less time than waking a thread.
constexpr int images_worth_a_thread = 16;

}  // namespace

/// Consecutive images of a part, as one call.
class EncodedRun::Slice {
 public:
  Slice(const EncodedRun& run, const Part& part, int first, int end)
      : input_(std::span(run.views_).subspan(first, end - first), run.images() > 1),
        output_(part.output),
        options_(part.options) {
    input_.orientations = std::span(run.orientations_).subspan(first, end - first);
    input_.first_number = first;
    if (end - first < part.images) {
      output_ = images_of(part.output.resolved(), first - part.first, end - first);
      own_options_ = options_for_images(*options_, first - part.first, end - first);
    }
  }

  [[nodiscard]] int first() const { return input_.first_number; }
  [[nodiscard]] Call call() const { return {input_, output_, own_options_ ? *own_options_ : *options_}; }

  RunOptions& options() { return own_options_ ? *own_options_ : own_options_.emplace(*options_); }

 private:
  MainInput input_;
  View output_;
  const RunOptions* options_;
  std::optional<RunOptions> own_options_;
};

EncodedRun::EncodedRun(const EncodedList& list, int threads)
    : source_(EncodedSource::of(list)),
      items_(images()),
      views_(images()),
      orientations_(images(), 1),
      threads_(threads_up_to(available_threads(), std::max(threads, 0))) {
  if (images() == 0) fail(Error::Kind::view, "the list has no images; a run needs at least one");
  for_each_index(images(), threads_, [&](int i) {
    attempt(i, [&](Item& item) {
      item.file = source_->open(i);
      if (item.file.shape) views_[i] = dense_view(*item.file.shape);
    });
  });
  throw_unless_handled();
}

EncodedRun::~EncodedRun() = default;

std::size_t EncodedRun::jpeg_bytes() const {
  std::size_t bytes = 0;
  for (const Item& item : items_) bytes += item.file.scan ? item.file.bytes : 0;
  return bytes;
}

std::optional<Shape> EncodedRun::shape(int image) const {
  const Item& item = items_[image];
  if (item.error) return std::nullopt;
  return item.file.shape.value_or(item.decoded.view.shape());
}

int EncodedRun::first_good() const {
  const auto good = std::ranges::find_if(items_, [](const Item& item) { return !item.error; });
  if (good == items_.end()) throw Error(*items_.front().error);
  return static_cast<int>(good - items_.begin());
}

void EncodedRun::attempt(int image, const std::function<void(Item&)>& work) {
  try {
    work(items_[image]);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::file) throw;
    items_[image].error = error;
  }
}

void EncodedRun::throw_unless_handled() const {
  for (const Item& item : items_) {
    if (item.error && !source_->options.on_error) throw Error(*item.error);
  }
}

void EncodedRun::decode_on_host(int image, const std::optional<Box>& needed, int threads) {
  attempt(image, [&](Item& item) {
    item.picture = -1;
    item.decoded = item.file.decode(needed, threads);
    item.file = {};
    views_[image] = item.decoded.view;
    orientations_[image] = 1;
  });
}

void EncodedRun::decode_on_host(std::span<const int> chosen, const RunOptions& options) {
  std::optional<Interruption> interruption;
  if (options.interrupt) interruption.emplace(options.interrupt);
  for_each_index(count(chosen), threads_, [&](int i) {
    if (interruption) interruption->poll();
    decode_on_host(chosen[i], std::nullopt, std::max(threads_ / count(chosen), 1));
  });
  throw_unless_handled();
}

void EncodedRun::start(Device device, const RunOptions& options) {
  device_ = device;
  stream_ = options.stream;
  if (on_gpu(device)) {
    const device::Device& gpu = open_device(device);
    if (gpu.queue(stream_, 1)->is_captured()) {
      fail(Error::Kind::device,
           "a run on encoded images waits for its decoder, so no CUDA graph can capture it; decode them "
           "first");
    }
    std::size_t wanted = 0;
    for (const Item& item : items_)
      wanted += item.file.scan ? device::JpegBatch::bytes_for(*item.file.scan) : 0;
    room_ = wanted <= surely_free_bytes ? surely_free_bytes : gpu.free_bytes() / 2;
    if (options.max_gpu_bytes != 0) room_ = std::min(room_, options.max_gpu_bytes / 2);
    for (Item& item : items_) {
      if (item.file.scan && device::JpegBatch::bytes_for(*item.file.scan) > room_) item.file.scan.reset();
    }
    start_group(0);
  }
  std::vector<int> others;
  for (int i = 0; i < images(); ++i) {
    const OpenFile& file = items_[i].file;
    if (!items_[i].error && (on_gpu(device) ? !file.scan : !file.shape)) others.push_back(i);
  }
  decode_on_host(others, options);
}

void EncodedRun::start_group(int first) {
  group_ = {first, first};
  std::vector<const JpegScan*> scans;
  for (std::size_t bytes = 0; group_.end < images(); ++group_.end) {
    Item& item = items_[group_.end];
    if (!item.file.scan) continue;
    bytes += device::JpegBatch::bytes_for(*item.file.scan);
    if (!scans.empty() && bytes > std::min(room_, max_group_bytes)) break;
    item.picture = count(scans);
    scans.push_back(&*item.file.scan);
  }
  if (scans.empty()) return;
  group_.jpegs = open_device(device_).start_decoding(scans, stream_, threads_);
  for (int i = first; i < group_.end; ++i) {
    if (items_[i].picture < 0) continue;
    views_[i] = group_.jpegs->view(items_[i].picture);
    orientations_[i] = items_[i].file.orientation;
  }
}

/// Sends what the host has decoded of the group. More than there is room for goes through in slices.
void EncodedRun::upload() {
  constexpr std::size_t alignment = 256;
  std::vector<int> sent;
  std::vector<device::Parcel> parcels;
  std::size_t bytes = 0;
  for (int i = group_.first; i < group_.end; ++i) {
    const ConstView& view = views_[i];
    if (items_[i].error || on_gpu(view.device)) continue;
    sent.push_back(i);
    parcels.push_back({{static_cast<const std::byte*>(view.data), dense_bytes(view.shape())}, bytes});
    bytes += round_up(dense_bytes(view.shape()), alignment);
  }
  if (sent.empty() || bytes > room_) return;
  auto* const memory = static_cast<std::byte*>(
      group_.uploads.emplace_back(open_device(device_).queue(stream_, threads_)->gather(parcels, bytes))
          .get());
  for (int i = 0; i < count(sent); ++i)
    views_[sent[i]] = dense_view(views_[sent[i]].shape(), device_, memory + parcels[i].offset);
}

/// Cuts the parts to the group, and at each file that has failed.
std::vector<EncodedRun::Slice> EncodedRun::slices_of(std::span<const Part> parts) const {
  std::vector<Slice> slices;
  for (const Part& part : parts) {
    const int end = std::min(part.first + part.images, group_.end);
    for (int first = std::max(part.first, group_.first); first < end;) {
      int bad = first;
      while (bad < end && !items_[bad].error) ++bad;
      if (bad > first) slices.emplace_back(*this, part, first, bad);
      first = bad + 1;
    }
  }
  return slices;
}

void EncodedRun::finish_group(const Runner& runner, std::span<const Part> parts, bool waits) {
  std::vector<Slice> slices;
  std::vector<Request> requests;
  const auto check_requests = [&] {
    upload();
    slices = slices_of(parts);
    requests.clear();
    for (const Slice& slice : slices)
      requests.push_back(check_request(runner.plans(), slice.call(), device_, Purpose::run));
  };
  check_requests();

  if (group_.jpegs) {
    std::vector<int> jpegs;
    for (int i = group_.first; i < group_.end; ++i) {
      if (items_[i].picture >= 0) jpegs.push_back(i);
    }
    std::vector<plan::Box> boxes(jpegs.size());
    for_each_index(count(jpegs), std::min(threads_, ceil_div(count(jpegs), images_worth_a_thread)),
                   [&](int i) {
                     const auto slice = std::ranges::upper_bound(slices, jpegs[i], {}, &Slice::first) - 1;
                     boxes[i] = box_read(requests[slice - slices.begin()], jpegs[i] - slice->first());
                   });
    group_.jpegs->transform(boxes);

    std::vector<int> irregular = group_.jpegs->irregular();
    for (int& picture : irregular) picture = jpegs[picture];
    decode_on_host(irregular, *parts.front().options);
    if (!irregular.empty()) check_requests();
  }
  for (int i = 0; i < count(slices); ++i) runner.run(requests[i], slices[i].call().options, {.waits = waits});
}

void EncodedRun::finish_on_host(const Runner& runner, std::span<const Part> parts) {
  const int threads_each = std::max(threads_ / images(), 1);
  std::optional<Interruption> interruption;
  if (const auto& interrupt = parts.front().options->interrupt) interruption.emplace(interrupt);
  const auto poll = [&] {
    if (interruption) interruption->poll();
    return false;
  };
  for_each_index(images(), threads_, [&](int i) {
    Item& item = items_[i];
    poll();
    if (item.error) return;
    Slice slice(*this, *(std::ranges::upper_bound(parts, i, {}, &Part::first) - 1), i, i + 1);
    slice.options().threads = threads_each;
    if (interruption) slice.options().interrupt = poll;
    if (!item.decoded.owner) {
      const plan::Box box =
          box_read(check_request(runner.plans(), slice.call(), device_, Purpose::prepare), 0);
      decode_on_host(i, Box{box.left, box.top, box.width(), box.height()}, threads_each);
    }
    if (!item.error) runner.run(slice.call(), device_);
    item.decoded.owner = nullptr;
  });
  throw_unless_handled();
}

void EncodedRun::report(std::span<const Part> parts) const {
  for (const Part& part : parts) {
    for (int i = part.first; i < part.first + part.images; ++i) {
      if (items_[i].error) make_black(Slice(*this, part, i, i + 1).call(), device_);
    }
  }
  for (int i = 0; i < images(); ++i) {
    std::ranges::for_each(items_[i].decoded.notes, source_->options.on_note);
    if (items_[i].error) source_->options.on_error(i, *items_[i].error);
  }
}

void EncodedRun::finish(const Runner& runner, std::span<const Part> parts, bool waits) {
  const DefaultFloatMode float_mode;
  for (const Part& part : parts) check_divisible(part.output, *part.options, part.images);
  if (on_gpu(device_)) {
    finish_group(runner, parts, waits);
    while (group_.end < images()) {
      start_group(group_.end);
      finish_group(runner, parts, waits);
    }
    group_ = {};
  } else {
    finish_on_host(runner, parts);
  }
  report(parts);
}

void EncodedRun::inspect(const Part& part, const std::function<void(const Call&, Device)>& look) {
  check_divisible(part.output, *part.options, part.images);
  const int first = first_good();
  if (on_gpu(device_)) upload();
  const std::vector<Slice> slices = slices_of({&part, 1});
  look((slices.empty() ? Slice(*this, part, first, first + 1) : slices.front()).call(), device_);
}

}  // namespace pf::runtime
