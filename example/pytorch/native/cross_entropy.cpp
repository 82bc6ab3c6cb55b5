#include "wavekit/cross_entropy.hpp"

#include "boundary.hpp"

namespace binding {
namespace {

void cross_entropy(wk::Context& ctx, const In& logits, const In& labels, const Out& loss,
                   const std::optional<Out>& dlogits, std::int64_t axis, std::int64_t ignore_index,
                   double label_smoothing) {
  const wk::CrossEntropyOptions options{axis, ignore_index, label_smoothing};
  wk::dispatch<Floats>(logits.Type(), [&]<class T>(wk::TypeTag<T>) {
    const auto run = [&](const auto&... gradient) {
      wk::cross_entropy(ctx, logits.As<T>(), labels.As<Index>(), loss.As<wk::compute_type_t<T>>(),
                        gradient..., options);
    };
    dlogits ? run(dlogits->As<T>()) : run();
  });
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(cross_entropy)
