// Binds one call of a pipeline: its results' shapes, and then running, queueing, tuning or explaining it.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>

#include "api/internal.hpp"
#include "bindings.hpp"
#include "encoded.hpp"
#include "interruptibly.hpp"
#include "lists.hpp"
#include "pictures.hpp"
#include "pixfuse/queue.hpp"

namespace pf::python {
namespace {

constexpr std::uintptr_t per_thread_stream = 2;

template <class Value>
void assign(Value& option, std::string_view name, nb::handle value) {
  if (!nb::try_cast(value, option))
    throw nb::type_error(fmt::format("{} cannot be {}", name, nb::repr(value).c_str()).c_str());
}

void set_option(RunOptions& options, std::string_view name, nb::handle value) {
  if (name == "params") {
    options.params = arguments_of(value);
  } else if (name == "item_params") {
    for (const nb::handle item : value) options.item_params.push_back(arguments_of(item));
  } else if (name == "device") {
    options.device = parse_device(nb::str(value).c_str());
  } else if (name == "region") {
    std::tuple<int, int, int, int> box;
    assign(box, name, value);
    options.region = std::make_from_tuple<Box>(box);
  } else if (name == "status") {
    assign(options.status.emplace(), name, value);
  } else if (name == "threads") {
    assign(options.threads, name, value);
  } else if (name == "slices") {
    assign(options.slices, name, value);
  } else if (name == "max_steps") {
    assign(options.max_steps, name, value);
  } else if (name == "seed") {
    assign(options.seed.emplace(), name, value);
  } else if (name == "first_index") {
    assign(options.first_index, name, value);
  } else if (name == "masks_of") {
    const auto [format, fill] = nb::cast<std::pair<Format, int>>(value);
    options.masks = {format, fill};
  } else if (name == "fast") {
    assign(options.fast, name, value);
  } else if (name == "max_gpu_bytes") {
    assign(options.max_gpu_bytes, name, value);
  } else {
    throw nb::type_error(fmt::format("a pipeline has no option '{}'", name).c_str());
  }
}

RunOptions options_of(const nb::dict& given) {
  RunOptions options;
  for (const auto [key, value] : given) {
    if (!value.is_none()) set_option(options, nb::cast<std::string_view>(key), value);
  }
  return options;
}

void join_stream(RunOptions& options, int gpu, std::uintptr_t stream) {
  if (!options.device) options.device = Device::cuda(gpu);
  options.stream = std::bit_cast<void*>(stream);
}

/// Gives a thread of the pool a state in the interpreter, for good. Making one takes a lock of Python's
/// without the GIL, and a child that was forked just then would wait for that lock for ever.
void attach_thread() {
  if (PyGILState_GetThisThreadState() != nullptr) return;
  api::without_forks([] { PyThreadState_New(PyInterpreterState_Main()); });
}

/// Any thread may drop the last copy of it.
std::shared_ptr<nb::callable> shared(nb::callable function) {
  return {new nb::callable(std::move(function)), [](nb::callable* held) {
            attach_thread();
            const nb::gil_scoped_acquire locked;
            delete held;
          }};
}

/// `done` gets None or an exception.
FrameQueue::Callback callback_for(nb::callable done) {
  return [callback = shared(std::move(done))](const std::exception_ptr& error) {
    attach_thread();
    const nb::gil_scoped_acquire locked;
    (*callback)(error ? exception_of(error) : nb::none());
  };
}

View moved(View view, std::uintptr_t bytes) {
  view.data = std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(view.data) + bytes);
  return view;
}

/// A call that has run, to run again on arrays that differ in their addresses alone.
struct Replay {
  Pipeline pipeline;
  View input, output;  ///< Over arrays at address 0.
  Shape source, result;
  RunOptions options;

  /// Says whether it ran, which it does unless the params change the result's shape.
  [[nodiscard]] bool run(std::uintptr_t from, std::uintptr_t to, std::uintptr_t stream,
                         nb::handle params) const {
    RunOptions own = options;
    own.stream = std::bit_cast<void*>(stream);
    if (!params.is_none()) {
      own.params = arguments_of(params);
      if (pipeline.output_shape(source, own) != result) return false;
    }
    interruptibly(own, [&] {
      const nb::gil_scoped_release unlocked;
      pipeline.run(moved(input, from), moved(output, to), own);
    });
    return true;
  }
};

/// Its threads need the interpreter's lock to finish, so nobody may hold that while waiting for them.
struct Queue {
  std::optional<FrameQueue> frames;
  /// The frames that were submitted since the last interruption share it.
  std::shared_ptr<std::atomic<bool>> is_interrupted = std::make_shared<std::atomic<bool>>();

  Queue(const Pipeline& pipeline, int depth) : frames(std::in_place, pipeline, depth) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() {
    const nb::gil_scoped_release unlocked;
    frames.reset();
  }

  /// Has one of its threads call `work`.
  void submit(nb::callable work, nb::callable done) {
    const auto task = [held = shared(std::move(work))] {
      attach_thread();
      const nb::gil_scoped_acquire locked;
      (*held)();
    };
    FrameQueue::Callback callback = callback_for(std::move(done));
    const nb::gil_scoped_release unlocked;
    api::submit(*frames, task, std::move(callback));
  }

  void interrupt() { *std::exchange(is_interrupted, std::make_shared<std::atomic<bool>>()) = true; }
};

/// Whoever makes it keeps its pictures alive.
class Call {
 public:
  Call(Pipeline pipeline, const std::vector<const Picture*>& main, bool is_list, const nb::dict& options)
      : pipeline_(std::move(pipeline)),
        is_list_(is_list),
        axes_(is_list ? "n" : (main.empty() ? "" : main[0]->axes)),
        batch_extents_(is_list || main.empty() ? Extents() : main[0]->batch_extents),
        options_(options_of(options)) {
    if (is_list && main.empty()) fail(Error::Kind::view, "the list has no images; a run needs at least one");
    for (const Picture* picture : main) {
      views_.push_back(picture->view);
      packed_.push_back(picture->packed);
    }
  }

  /// A file that has failed has an empty view.
  Call(Pipeline pipeline, const FileRange& range, const nb::dict& options)
      : pipeline_(std::move(pipeline)),
        is_list_(range.is_list),
        first_file_(range.first),
        options_(options_of(options)) {
    std::ignore = range.files->run().first_good();
    for (int i = range.first; i < range.first + range.images; ++i) {
      views_.push_back(dense_view(range.files->run().shape(i).value_or(Shape{})));
      packed_.push_back(views_.back().format);
    }
    axes_ = is_list_ ? "n" : (packed_[0].channels() == 1 ? "hw" : "hwc");
  }

  /// For a call that was made with only the first picture of this list. Says whether it has them all now.
  bool add_rest(const Picture& first, const nb::list& arrays) {
    std::optional<std::vector<ConstView>> views = views_like(first, arrays);
    if (!views) return false;
    views_ = *std::move(views);
    packed_.assign(views_.size(), first.packed);
    return true;
  }

  /// Of a call on files.
  [[nodiscard]] api::EncodedRun::Part part(const Picture& output) const {
    return {first_file_, static_cast<int>(views_.size()), output.view, &options_};
  }
  RunOptions& options() { return options_; }

  /// Whether some image has a last channel that a plain array's would be mistaken for.
  [[nodiscard]] bool has_unusual_alpha() const {
    return std::ranges::any_of(packed_, [](const Format& format) {
      return has_channel_a(format) && format.alpha != usual_alpha(format.type);
    });
  }

  void add_input(std::string name, const Picture& picture) {
    options_.inputs.push_back({std::move(name), picture.view});
  }
  /// Takes these in place of its params, its `item_params` and any views of those.
  void set_params(const nb::dict& given) {
    const RunOptions others = options_of(given);
    options_.params = others.params;
    options_.item_params = others.item_params;
    std::erase_if(options_.inputs, [&](const auto& input) {
      return std::ranges::count(pipeline_.input_names(), input.name) == 0;
    });
  }
  void set_stream(int gpu, std::uintptr_t stream) { join_stream(options_, gpu, stream); }

  /// Makes the run read a copy of its main input, in `buffer`, which grows or moves as needed. A frame that
  /// has to go to a GPU is copied straight there, which spares a pinned one any pass through the CPU.
  void copy_input(Image& buffer) {
    constexpr std::size_t max_bytes_to_upload = std::size_t{256} << 20U;  // Larger ones go in slices.
    if (is_list_ || views_.empty()) return;
    ConstView& view = views_[0];
    const bool uploads = !on_gpu(view.device) && options_.device && on_gpu(*options_.device) &&
                         options_.max_gpu_bytes == 0 && dense_bytes(view.shape()) <= max_bytes_to_upload;
    const Device device = uploads ? *options_.device : view.device;
    const nb::gil_scoped_release unlocked;
    if (buffer.shape() != view.shape() || buffer.device() != device) buffer = Image(view.shape(), device);
    api::copy_pixels(view, buffer, options_.stream);
    view = input_copy_ = buffer;
  }

  [[nodiscard]] std::vector<std::string> size_params() const {
    return api::size_params(pipeline_, shape_of(0), options_);
  }

  /// For each output, where its pixels lie in the first image of a list, if a matrix can say that.
  [[nodiscard]] std::vector<std::optional<Matrix>> source_matrices() const {
    return api::source_matrices(pipeline_, shape_of(0), options_of_image(0));
  }

  /// For each output and each image, the steps of its geometry: the matrix by rows, the width and the height.
  /// An image that has failed has none.
  [[nodiscard]] std::vector<std::vector<std::vector<double>>> geometry() {
    pad_alike();
    std::vector<std::vector<std::vector<double>>> outputs;
    for (int image = 0; image < images(); ++image) {
      Shape shape = shape_of(is_list_ ? image : 0);
      if (shape.width == 0) continue;
      shape.batch = 1;
      for (std::size_t output = 0;
           const auto& steps : api::geometry_of(pipeline_, shape, options_of_image(image))) {
        if (output == outputs.size()) outputs.emplace_back(images());
        std::vector<double>& numbers = outputs[output++][image];
        for (const auto& [forward, width, height] : steps) {
          for (const auto& row : forward) numbers.insert(numbers.end(), row.begin(), row.end());
          numbers.insert(numbers.end(), {1.0 * width, 1.0 * height});
        }
      }
    }
    return outputs;
  }

  /// Its params, with those that `pad_to` has got from the whole list.
  [[nodiscard]] nb::dict padded_params() {
    pad_alike();
    nb::dict params;
    for (const auto& [name, value] : options_.params) params[name.c_str()] = value.value();
    return params;
  }

  /// The width and the height of each image, or of a batch once. Those of one that has failed are 0.
  [[nodiscard]] std::vector<std::pair<int, int>> input_sizes() const {
    std::vector<std::pair<int, int>> sizes;
    for (const ConstView& view : views_) sizes.emplace_back(view.width, view.height);
    return sizes;
  }

  /// Of the first image that has not failed.
  [[nodiscard]] Format input_format() const {
    for (int image = 0; image < std::ssize(views_); ++image) {
      if (views_[image].width != 0) return packed_[image];
    }
    fail(Error::Kind::pipeline, "masks, boxes and keypoints go with an image, and the call has none");
  }

  /// With the main one last. Nothing if the images do not all come out alike. If it `guesses`, it looks at
  /// the sizes of a few, and leaves it to the run to refuse the others.
  [[nodiscard]] std::optional<std::vector<Result>> results(bool guesses) {
    pad_alike();
    std::vector<Named<Shape>> shapes;
    if (!is_list_ && options_.item_params.empty()) {
      shapes = pipeline_.output_shapes(shape_of(0), options_);
    } else if (!shapes_alike(shapes, guesses)) {
      return std::nullopt;
    }
    std::vector<Result> results;
    const bool was_grey = !is_list_ && !packed_.empty() && samples_per_pixel(packed_[0]) == 1;
    for (auto& [name, shape] : shapes)
      results.push_back(Result::of(std::move(name), shape, axes_, batch_extents_, was_grey));
    return results;
  }

  void add_output(std::string name, const Picture& picture) {
    options_.outputs.push_back({std::move(name), picture.view});
  }

  void run(const Picture& output) {
    interruptibly(options_,
                  [&] { perform([&](const auto& input) { pipeline_.run(input, output.view, options_); }); });
  }

  /// Nothing if a picture is of a copy, and not of the array at that address.
  [[nodiscard]] std::optional<Replay> replay(const Picture& input, std::uintptr_t input_address,
                                             const Picture& output, std::uintptr_t output_address) const {
    const auto is_at = [](const Picture& picture, std::uintptr_t address) {
      return picture.arrays.empty() || std::bit_cast<std::uintptr_t>(picture.arrays[0].data()) == address;
    };
    if (!is_at(input, input_address) || !is_at(output, output_address)) return std::nullopt;
    return Replay{pipeline_,
                  moved(input.view, -input_address),
                  moved(output.view, -output_address),
                  shape_of(0),
                  pipeline_.output_shape(shape_of(0), options_),
                  {.device = options_.device, .threads = options_.threads, .fast = options_.fast}};
  }

  void prepare(const Picture& output) const {
    perform([&](const auto& input) { pipeline_.prepare(input, output.view, options_); });
  }

  [[nodiscard]] std::string explain(const Picture& output) const {
    return perform([&](const auto& input) { return pipeline_.explain(input, output.view, options_); });
  }

  [[nodiscard]] std::pair<double, double> tune(const Picture& output) const {
    const auto [untuned, tuned] =
        perform([&](const auto& input) { return pipeline_.tune(input, output.view, options_); });
    return {untuned, tuned};
  }

  void submit(Queue& queue, const Picture& output, nb::callable done) const {
    if (is_list_) fail(Error::Kind::view, "a queue takes an image or a batch at a time, not a list");
    FrameQueue::Callback callback = callback_for(std::move(done));
    RunOptions own = options_;
    own.interrupt = [flag = queue.is_interrupted] { return flag->load(); };
    // Each thread has a stream of this name, and the default stream waits for them all.
    if (own.stream == std::bit_cast<void*>(per_thread_stream)) own.stream = nullptr;
    const nb::gil_scoped_release unlocked;
    queue.frames->submit(views_.empty() ? ConstView{} : views_[0], output.view, std::move(own),
                         std::move(callback));
  }

 private:
  [[nodiscard]] Shape shape_of(int index) const {
    if (views_.empty()) return {};
    return {views_[index].width, views_[index].height, packed_[index], views_[index].batch};
  }

  [[nodiscard]] int images() const {
    return static_cast<int>(views_.empty() ? options_.item_params.size()
                                           : (is_list_ ? views_.size() : views_[0].batch));
  }

  [[nodiscard]] RunOptions options_of_image(int image) const {
    RunOptions own{.params = options_.params,
                   .inputs = options_.inputs,
                   .seed = options_.seed,
                   .first_index = options_.first_index + image};
    if (image < std::ssize(options_.item_params))
      std::ranges::copy(options_.item_params[image], std::back_inserter(own.params));
    for (auto& [name, view] : own.inputs) view.batch = 1;
    return own;
  }

  void pad_alike() {
    if (!api::pads_to_largest(pipeline_)) return;
    std::vector<Shape> shapes(views_.size());
    for (int i = 0; i < std::ssize(shapes); ++i) shapes[i] = shape_of(i);
    options_ = api::options_for_list(pipeline_, shapes, options_);
  }

  bool shapes_alike(std::vector<Named<Shape>>& shapes, bool guesses) const {
    constexpr int few = 8;
    const int images = this->images();
    if (!options_.item_params.empty() && std::ssize(options_.item_params) != images)
      fail(Error::Kind::pipeline, "item_params has {} entries for {} images; give one for each",
           options_.item_params.size(), images);
    RunOptions own{.inputs = options_.inputs, .masks = options_.masks};
    for (auto& [name, view] : own.inputs) view.batch = 1;
    std::optional<int> first;  // Of the images that have not failed.
    for (int i = 0; i < images; ++i) {
      if (is_list_ && views_[i].width == 0) continue;
      if (guesses && i >= few && first && (!is_list_ || packed_[i] == packed_[*first])) continue;
      if (!first) first = i;
      own.params = options_.params;
      if (!options_.item_params.empty())
        std::ranges::copy(options_.item_params[i], std::back_inserter(own.params));
      Shape shape = shape_of(is_list_ ? i : 0);
      shape.batch = 1;
      const std::vector<Named<Shape>> found = pipeline_.output_shapes(shape, own);
      if (shapes.empty()) shapes = found;
      if (!std::ranges::equal(found, shapes, {}, &Named<Shape>::value, &Named<Shape>::value)) return false;
    }
    for (auto& [name, shape] : shapes) shape.batch = images;
    return true;
  }

  template <class Action>
  std::invoke_result_t<Action, ConstView> perform(const Action& action) const {
    const nb::gil_scoped_release unlocked;
    if (is_list_) return action(ViewList(views_));
    return action(views_.empty() ? ConstView{} : views_[0]);
  }

  Pipeline pipeline_;
  bool is_list_;
  int first_file_ = 0;
  std::string axes_;
  Extents batch_extents_;
  std::vector<ConstView> views_;
  std::vector<Format> packed_;
  Image input_copy_;
  RunOptions options_;
};

nb::tuple finish(const Files& files, const std::vector<std::pair<Call*, const Picture*>>& calls) {
  std::vector<api::EncodedRun::Part> parts;
  for (const auto& [call, output] : calls) parts.push_back(call->part(*output));
  interruptibly(calls.front().first->options(), [&] {
    const nb::gil_scoped_release unlocked;
    files.run().finish(api::runner_of(files.pipeline()), parts);
  });
  return files.report();
}

void bind_encoded(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Files>(module, "Files")
      .def(
          "__init__",
          [](Files* files, Pipeline pipeline, const nb::list& sources, const nb::dict& given, int gpu,
             std::uintptr_t stream, std::uint64_t max_pixels, bool tolerates) {
            RunOptions options = options_of(given);
            if (gpu >= 0 && options.device == Device::automatic()) options.device.reset();
            if (gpu >= 0) join_stream(options, gpu, stream);
            new (files) Files(std::move(pipeline), sources, options, max_pixels, tolerates);
          },
          nb::keep_alive<1, 3>())
      .def("is_good", [](const Files& files, int image) { return files.run().shape(image).has_value(); })
      .def("finish", finish)
      .def(
          "prepare",
          [](const Files& files, const Call& call, const Picture& output) {
            api::prepare(files.pipeline(), files.run(), call.part(output));
          },
          Unlocked())
      .def(
          "explain",
          [](const Files& files, const Call& call, const Picture& output) {
            return api::explain(files.pipeline(), files.run(), call.part(output));
          },
          Unlocked());
  nb::class_<FileRange>(module, "FileRange")
      .def(nb::init<const Files*, int, int, bool>(), nb::keep_alive<1, 2>());
}

}  // namespace

void bind_calls(nb::module_& module) {
  bind_encoded(module);
  nb::class_<Queue>(module, "Queue")
      .def(nb::init<const Pipeline&, int>())
      .def("submit", &Queue::submit)
      .def("interrupt", &Queue::interrupt)
      .def("wait", [](Queue& queue) { queue.frames->wait(); }, nb::call_guard<nb::gil_scoped_release>());
  nb::class_<Format>(module, "Format");  // NOLINT(bugprone-unused-raii)
  nb::class_<Image>(module, "Buffer").def(nb::init());
  nb::class_<Replay>(module, "Replay")
      .def("run", &Replay::run, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Call>(module, "Call")
      .def(nb::init<Pipeline, const std::vector<const Picture*>&, bool, const nb::dict&>())
      .def(nb::init<Pipeline, const FileRange&, const nb::dict&>())
      .def("has_unusual_alpha", &Call::has_unusual_alpha)
      .def("add_rest", &Call::add_rest)
      .def("add_input", &Call::add_input)
      .def("set_params", &Call::set_params)
      .def("add_output", &Call::add_output)
      .def("set_stream", &Call::set_stream)
      .def("copy_input", &Call::copy_input)
      .def("size_params", &Call::size_params)
      .def("source_matrices", &Call::source_matrices)
      .def("geometry", &Call::geometry)
      .def("input_sizes", &Call::input_sizes)
      .def("input_format", &Call::input_format)
      .def("padded_params", &Call::padded_params)
      .def("results", &Call::results, nb::arg("guesses") = false)
      .def("run", &Call::run)
      .def("replay", &Call::replay)
      .def("prepare", &Call::prepare)
      .def("explain", &Call::explain)
      .def("tune", &Call::tune)
      .def("submit", &Call::submit);
  module.def("gpu_named", [](std::string_view name) { return number_of(parse_device(name)); });
  module.def(
      "wait", [](int gpu, std::uintptr_t stream) { wait(Device::cuda(gpu), std::bit_cast<void*>(stream)); },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("order_streams", [](int gpu, std::uintptr_t first, std::uintptr_t then) {
    api::order_streams(Device::cuda(gpu), std::bit_cast<void*>(first), std::bit_cast<void*>(then));
  });
}

}  // namespace pf::python
