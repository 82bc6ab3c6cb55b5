// Video frames from NHWC uint8 to normalised, padded NCHW half, in one kernel.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/transpose.hpp"

namespace {

namespace wk = wavekit;

constexpr int kFrames = 2;
constexpr int kHeight = 90;
constexpr int kWidth = 150;
constexpr int kChannels = 3;
// Black bars make a frame 96 by 160.
constexpr int kTop = 3;
constexpr int kLeft = 5;
constexpr int kPaddedHeight = kHeight + 2 * kTop;
constexpr int kPaddedWidth = kWidth + 2 * kLeft;

// Runs as each result is stored. The index is the output's: frame, channel, row, column.
struct Normalise {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<4>& index) const {
    y = (x - mean[index[1]]) * inverse_deviation[index[1]];
  }

  wk::Array<float, kChannels> mean;
  wk::Array<float, kChannels> inverse_deviation;
};

constexpr Normalise kNormalise{{{123.7F, 116.3F, 103.5F}}, {{1 / 58.4F, 1 / 57.1F, 1 / 57.4F}}};

// The frames with their bars, which take no memory and read as zero.
auto with_bars(const std::uint8_t* pixels) {
  const auto frames =
      wk::make_naive_tensor_descriptor_packed(wk::make_tuple(kFrames, kHeight, kWidth, kChannels));
  const auto padding = wk::make_tuple(
      wk::make_pass_through_transform(kFrames), wk::make_pad_transform(kHeight, kTop, kTop),
      wk::make_pad_transform(kWidth, kLeft, kLeft), wk::make_pass_through_transform(kChannels));
  const auto axes =
      wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{}, wk::Sequence<2>{}, wk::Sequence<3>{});
  return wk::make_tensor_view(pixels, wk::transform_tensor_descriptor(frames, padding, axes, axes));
}

bool is_right(const std::vector<std::uint8_t>& pixels, const std::vector<wk::half_t>& planes) {
  for (int i = 0; i < static_cast<int>(planes.size()); ++i) {
    const int column = i % kPaddedWidth - kLeft;
    const int row = i / kPaddedWidth % kPaddedHeight - kTop;
    const int plane = i / (kPaddedWidth * kPaddedHeight);
    const int channel = plane % kChannels;
    const int pixel = (plane / kChannels * kHeight + row) * kWidth + column;
    const bool in_bar = row < 0 || row >= kHeight || column < 0 || column >= kWidth;
    const double level = in_bar ? 0 : pixels[pixel * kChannels + channel];
    const double right = (level - kNormalise.mean[channel]) * kNormalise.inverse_deviation[channel];
    if (!(std::abs(planes[i] - right) <= 1e-3)) return false;
  }
  return true;
}

}  // namespace

int main() try {
  wk::Context ctx;
  wk::DeviceTensor<std::uint8_t, 4> frames(ctx, {kFrames, kHeight, kWidth, kChannels});
  wk::DeviceTensor<wk::half_t, 4> planes(ctx, {kFrames, kChannels, kPaddedHeight, kPaddedWidth});
  std::vector<std::uint8_t> pixels(frames.Size());
  for (std::size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<std::uint8_t>(i * 7 % 251);
  frames.CopyFrom(pixels);

  wk::transpose(ctx, with_bars(frames.Data()), wk::transform_output(planes, kNormalise),
                {0, 3, 1, 2});

  const bool right = is_right(pixels, planes.ToVector());
  std::printf("%d frames of %dx%d became planes of %dx%d: %s\n", kFrames, kWidth, kHeight,
              kPaddedWidth, kPaddedHeight, right ? "correct" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
