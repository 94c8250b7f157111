// NPP from frames to a tensor: resize into a batch of 8-bit RGB, then normalise that into planar f16.
#include <array>
#include <map>

#include "npp_library.hpp"

namespace pf::bench::npp {
namespace {

/// NPP rounds to 8 bits on the way, its filter for a reduction is a box, and it may sample a pixel away.
/// The wrong image, box or channel is off by tens of codes.
constexpr Tolerance similar_resize{.mean = 4};

/// A dense batch of interleaved RGB, and the box of each image that a resize fills.
struct Canvas {
  Size size;
  int batch;
  Rect inner;
  std::shared_ptr<u8> data;

  [[nodiscard]] int plane() const { return size.width * size.height; }
  [[nodiscard]] std::size_t samples() const { return std::size_t{3} * plane() * batch; }
  [[nodiscard]] Descriptor target(int index) const {
    const std::size_t pixel =
        (static_cast<std::size_t>(index) * size.height + inner.y) * size.width + inner.x;
    return {data.get() + 3 * pixel, 3 * size.width, {inner.width, inner.height}};
  }
};

/// A letterbox's bars never change, so they are painted here, outside the timing.
Canvas canvas_for(const Site& site, const Workload& row, const Frames& frames) {
  const Size size = size_of(frames.out);
  Canvas canvas{size, frames.out.shape.batch, whole(size), nullptr};
  if (row.job == Job::detect) {
    canvas.inner.height = frames.in.shape.height * size.width / frames.in.shape.width;
    canvas.inner.y = (size.height - canvas.inner.height) / 2;
  }
  canvas.data = allocate<u8>(site, canvas.samples());
  site.stream.fill(canvas.data.get(), std::byte{letterbox_fill}, canvas.samples());
  return canvas;
}

/// Five calls for the whole batch, by taking each image as one long row.
std::function<void(Half*)> normaliser(const Libraries& npp, const Site& site, const Canvas& canvas) {
  return [&npp, canvas, on = context_of(site), bytes = allocate<u8>(site, canvas.samples()),
          floats = allocate<float>(site, canvas.samples())](Half* out) {
    const int plane = canvas.plane();
    const Size rows{plane, canvas.batch};
    const std::array planes{bytes.get(), bytes.get() + plane, bytes.get() + plane + plane};
    npp.to_planes(on, canvas.data.get(), 3 * plane, planes.data(), 3 * plane, rows);
    for (std::size_t c = 0; c < planes.size(); ++c) {
      const float mean = tensor_mean.at(c);
      const float deviation = tensor_deviation.at(c);
      npp.to_floats_c1(on, planes.at(c), 3 * plane, floats.get() + c * plane, 12 * plane, rows,
                       -mean / deviation, (1 - mean) / deviation);
    }
    npp.to_halves(on, floats.get(), 4 * plane, out, 2 * plane, {plane, 3 * canvas.batch}, round_nearest);
  };
}

/// Fills the canvas from the RGB images in a buffer.
using Resize = std::function<void(const u8* buffer)>;

struct Resizer {
  const Libraries& npp;
  Site site;
  Canvas canvas;
  std::vector<Frame> images;
  int filter;

  [[nodiscard]] Descriptor source(const u8* buffer, int index) const {
    const Frame& image = images[index];
    // NOLINTNEXTLINE(*-const-cast): NPP has one descriptor for sources and targets.
    return {const_cast<u8*>(buffer) + image.offset, image.pitch, size_of(image)};
  }

  /// What `entry` gives for each image, in device memory.
  [[nodiscard]] auto list_of(const auto& entry) const {
    std::vector<decltype(entry(0))> entries(images.size());
    for (int i = 0; i < count(images); ++i) entries[i] = entry(i);
    return upload(site, entries);
  }

  [[nodiscard]] Resize one_by_one() const {
    return [*this, on = context_of(site)](const u8* buffer) {
      for (int i = 0; i < count(images); ++i) {
        const Descriptor from = source(buffer, i);
        const Descriptor to = canvas.target(i);
        npp.resize(on, static_cast<const u8*>(from.data), from.pitch, from.size, whole(from.size),
                   static_cast<u8*>(to.data), to.pitch, to.size, whole(to.size), filter);
      }
    };
  }

  // The batch calls read lists in device memory. Each buffer's is made by its first call, which is not timed.

  [[nodiscard]] Resize batch_of_one_size() const {
    const auto lists = std::make_shared<std::map<const u8*, std::shared_ptr<ResizeItem>>>();
    return [*this, lists, on = context_of(site)](const u8* buffer) {
      std::shared_ptr<ResizeItem>& list = (*lists)[buffer];
      if (!list) {
        list = list_of([&](int i) {
          return ResizeItem{source(buffer, i).data, images[i].pitch, canvas.target(i).data,
                            canvas.target(i).pitch};
        });
      }
      const Size from = size_of(images.front());
      const Size to = canvas.target(0).size;
      npp.resize_batch(on, from, whole(from), to, whole(to), filter, list.get(), canvas.batch);
    };
  }

  [[nodiscard]] Resize batch_of_any_sizes() const {
    const auto lists = std::make_shared<std::map<const u8*, std::shared_ptr<Descriptor>>>();
    const Size to = canvas.target(0).size;
    const auto targets = list_of([&](int i) { return canvas.target(i); });
    const auto boxes = list_of([&](int i) { return ResizeBoxes{whole(size_of(images[i])), whole(to)}; });
    return [*this, lists, to, targets, boxes, on = context_of(site)](const u8* buffer) {
      std::shared_ptr<Descriptor>& sources = (*lists)[buffer];
      if (!sources) sources = list_of([&](int i) { return source(buffer, i); });
      npp.resize_list(on, to.width, to.height, sources.get(), targets.get(), boxes.get(), canvas.batch,
                      filter);
    };
  }
};

/// The images of a dense batch of RGB.
std::vector<Frame> images_of(const Shape& batch) {
  std::vector<Frame> images(batch.batch, {{batch.width, batch.height, Format::rgb24}, 3 * batch.width});
  for (int i = 0; i < batch.batch; ++i) images[i].offset = i * images[i].pitch * batch.height;
  return images;
}

/// Gives the buffer of RGB images for an input buffer. NPP has no batch call for nv12.
std::function<const u8*(const u8*)> decoder(const Libraries& npp, const Site& site, const Workload& row) {
  if (row.job != Job::detect) return [](const u8* in) { return in; };
  const Size size{row.input.width, row.input.height};
  const std::size_t pixels = static_cast<std::size_t>(size.width) * size.height;
  const int batch = row.input.batch;
  return [=, &npp, on = context_of(site), rgb = allocate<u8>(site, 3 * pixels * batch)](const u8* in) {
    for (int i = 0; i < batch; ++i) {
      const u8* const luma = in + i * pixels * 3 / 2;
      const std::array planes{luma, luma + pixels};
      npp.rgb_of_nv12(on, planes.data(), size.width, rgb.get() + i * pixels * 3, 3 * size.width, size);
    }
    return rgb.get();
  };
}

}  // namespace

Contender tensor_contender(const Libraries& npp, const Site& site, const Workload& row,
                           const Frames& frames) {
  const bool antialias = row.job == Job::classify || row.job == Job::mixed_batch;
  const std::vector<Frame> images = frames.list.empty() ? images_of(frames.in.shape) : frames.list;
  const auto decode = decoder(npp, site, row);

  Contender contender{{}, similar_resize};
  const auto add = [&](const char* name, Resize (Resizer::*make)() const) {
    // With a canvas of its own, a variant cannot pass the check on another's work.
    const Resizer resizer{npp, site, canvas_for(site, row, frames), images,
                          antialias ? filter_super : filter_linear};
    const auto chain = [decode, resize = (resizer.*make)(),
                        normalise = normaliser(npp, site, resizer.canvas)](const u8* in, Half* out) {
      resize(decode(in));
      normalise(out);
    };
    contender.variants.push_back(variant<u8, Half>(name, chain));
  };
  add("Resize", &Resizer::one_by_one);
  add("ResizeBatch_Advanced", &Resizer::batch_of_any_sizes);
  if (frames.list.empty()) add("ResizeBatch", &Resizer::batch_of_one_size);
  return contender;
}

}  // namespace pf::bench::npp
