// Gathers each frame's params from the clock, the mouse and the keys, and runs the pipeline.
#include "player.hpp"

#include "report.hpp"

namespace pf::cli {

Player::Player(const JobArgs& args) : scene_(args), device_(scene_.device()) {
  adopt_params();
  scene_.note_assumptions();
}

Shape Player::shape() { return scene_.job().pipeline.output_shape(scene_.frame().shape(), options()); }

void Player::render(Window& window) {
  if (!is_loaded_) return;
  attempt([&] {
    const Pipeline& pipeline = scene_.job().pipeline;
    const ConstView& input = scene_.frame();
    const RunOptions now = options();
    const Shape shape = pipeline.output_shape(input.shape(), now);
    window.draw(shape, [&](const View& texture) {
      pipeline.prepare(input, texture, now);  // So that the time is that of the run alone.
      const Clock::time_point start = Clock::now();
      pipeline.run(input, texture, now);
      run_time_ = Clock::now() - start;
    });
    shown_ = shape;
    error_.clear();
  });
}

bool Player::reload_if_saved() {
  if (!scene_.poll()) return false;
  error_.clear();
  is_loaded_ = attempt([&] {
    scene_.load();
    adopt_params();
  });
  return true;
}

bool Player::moves() const { return is_loaded_ && scene_.moves(); }

bool Player::advance(Seconds elapsed) {
  if (!moves()) return false;
  if (!scene_.is_video()) {
    seconds_ += elapsed.count();
    ++frame_;
    return true;
  }
  bool has_frame = true;
  is_loaded_ = attempt([&] { has_frame = scene_.advance(); });
  return has_frame;
}

void Player::reset() {
  knobs_.reset_all();
  mouse_ = {};
  seconds_ = 0;
  frame_ = 0;
  is_loaded_ = is_loaded_ && attempt([&] { scene_.rewind(); });
}

std::string Player::status() const {
  if (shown_.width == 0) return device_.name();
  return fmt::format("{}x{}  {}  {:.2f} ms{}", shown_.width, shown_.height, device_.name(),
                     1e3 * run_time_.count(),
                     frame_ > 0 || moves() ? fmt::format("  time {:.2f}  frame {}", seconds_, frame_) : "");
}

void Player::adopt_params() {
  const BatchJob& job = scene_.job();
  has_mouse_ = false;
  std::vector<Knobs::Param> tunable;
  for (NamedArgument& param : job.pipeline.params()) {
    const auto* list = std::get_if<std::vector<double>>(&param.value.value());
    const bool is_mouse = param.name == "mouse" && list != nullptr && list->size() == 4;
    has_mouse_ = has_mouse_ || is_mouse;
    if (is_mouse || scene_.sets(param.name)) continue;
    for (const NamedArgument& given : job.params) {
      if (given.name == param.name) param.value = given.value;
    }
    tunable.push_back({param, scene_.is_whole(param.name)});
  }
  knobs_.replace(tunable);
}

RunOptions Player::options() {
  if (scene_.is_video()) {
    frame_ = scene_.number();
    seconds_ = static_cast<double>(frame_) / scene_.fps();
  }
  RunOptions options = scene_.options(frame_, seconds_);
  options.device = device_;
  knobs_.set(options.params);
  if (const auto mouse = mouse_.value(); mouse && has_mouse_) options.params.push_back({"mouse", *mouse});
  return options;
}

bool Player::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (error_.empty()) report(error);  // Once, however many frames fail in a row.
    error_ = error.what();
    return false;
  }
}

}  // namespace pf::cli
