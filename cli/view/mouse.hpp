// The param `mouse`, as Shadertoy defines iMouse.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

namespace pf::cli {

/// Positions are whole pixels of the picture.
class Mouse {
 public:
  struct Point {
    int x = 0, y = 0;
  };

  void press(Point point) {
    click_ = at_ = point;
    is_down_ = is_fresh_ = true;
  }
  void drag(Point point) { at_ = point; }
  void release() { is_down_ = false; }
  [[nodiscard]] bool is_down() const { return is_down_; }

  /// Ends the frame of a click, and returns whether this was one.
  bool settle() { return std::exchange(is_fresh_, false); }

  /// Where the pointer was last held, and then the click: its x is negative once the button is up, and its
  /// y after one frame. Nothing before the first click.
  [[nodiscard]] std::optional<std::vector<double>> value() const {
    if (!click_) return std::nullopt;
    const std::array numbers{at_.x, at_.y, is_down_ ? click_->x : -click_->x,
                             is_fresh_ ? click_->y : -click_->y};
    return std::vector<double>(numbers.begin(), numbers.end());
  }

 private:
  Point at_;
  std::optional<Point> click_;
  bool is_down_ = false, is_fresh_ = false;
};

}  // namespace pf::cli
