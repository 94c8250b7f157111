// What the C++ examples in the manual take as given: the reader's own images, buffers and numbers.
#pragma once

#include <array>
#include <cstdint>
#include <iostream>
#include <pixfuse/io.hpp>
#include <pixfuse/pixfuse.hpp>
#include <string>
#include <vector>

struct Givens {
  static pf::Image card(int width, int height) { return (pf::testcard(width, height) | pf::to("u8"))(); }

  std::array<float, 9> m{0.9F, 0.1F, 0, 0, 1, 0, 0, 0.1F, 0.9F};
  std::vector<double> taps{0.2, 0.6, 0.2};
  pf::Pipeline grade = pf::matrix(m);
  pf::Pipeline scene = pf::Pipeline::parse("generate(1920, 1080) { return vec3(0.5); }");
  std::string grade_cu = "__device__ float3 grade(float3 p, float gamma) { return p; }";
  pf::Device gpu = pf::Device::cuda();

  pf::Image photo = card(64, 48), sprite = card(64, 48), input = card(64, 48), in = input, in2 = input;
  pf::Image output{input.shape()}, out{input.shape()}, out2{input.shape()};
  pf::Image half{32, 24, pf::Format::rgb24}, quarter{16, 12, pf::Format::rgb24};

  int w = 64, h = 48;
  pf::Image radiance = pf::testcard(w, h)();
  int pitch = 1920 * 4;
  std::size_t bytes = std::size_t{1088} * pitch * 2;
  std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(bytes);
  std::uint8_t *ptr = memory.data(), *buffer = ptr, *pixels = ptr, *luma = ptr, *chroma = ptr + bytes / 2;
  pf::View frame{.data = ptr, .width = 1920, .height = 1080, .pitch = pitch};
  pf::View screen = frame;

  std::vector<pf::Box> detections{{10, 20, 300, 200}, {500, 400, 64, 128}};
  pf::Box found = detections.front();
  pf::Image tensor{{224, 224, pf::Format::parse("f16 rgb planar"), 2}};
  pf::Image pair = pf::Pipeline()(std::vector{photo, sprite});

  /// The fields of ffmpeg's AVFrame.
  struct {
    std::array<std::uint8_t*, 3> data{};
    std::array<int, 3> linesize{};
    int width = 0, height = 0;
  } av_frame, *f = &av_frame;

  // The CUDA runtime. Runs on the CPU ignore their stream, so it has nothing to do.
  void *stream = nullptr, *graph = nullptr;
  std::array<void*, 4> streams{};
  enum CaptureMode : std::uint8_t { cudaStreamCaptureModeGlobal };
  static void cudaStreamBeginCapture(void* /*stream*/, CaptureMode /*mode*/) {}
  static void cudaStreamEndCapture(void* /*stream*/, void** /*graph*/) {}
  static void cudaStreamSynchronize(void* /*stream*/) {}
};

/// 77 stands for an example that asked for a GPU.
template <class Example>
int status_of() {
  try {
    Example().run();
    return 0;
  } catch (const pf::Error& error) {
    std::cerr << error.what() << '\n';
    return error.kind() == pf::Error::Kind::device ? 77 : 1;
  }
}
