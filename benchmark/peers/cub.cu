// The CUDA toolkit's CUB on the cases that it has a call for: reductions over the last axes.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/functional>

#include "harness/check.hpp"

namespace bench {
namespace {

enum class Term { kPlain, kAbsolute, kSquare };

template <Term Kind>
struct ToTerm {
  template <class T>
  __host__ __device__ float operator()(T element) const {
    const auto value = wk::type_convert<float>(element);
    return Kind == Term::kSquare ? value * value : Kind == Term::kAbsolute ? fabsf(value) : value;
  }
};

template <class T>
struct StoreResult {
  T* y;
  float divisor;
  bool root;

  __host__ __device__ void operator()(std::ptrdiff_t row, float total) const {
    y[row] = wk::type_convert<T>(root ? sqrtf(total) : total / divisor);
  }
};

struct Entry {
  float value;
  int index;
};

template <class T>
struct ToEntry {
  const T* x;

  __host__ __device__ Entry operator()(int i) const { return {wk::type_convert<float>(x[i]), i}; }
};

template <bool Largest>
struct BetterEntry {
  __host__ __device__ Entry operator()(Entry a, Entry b) const {
    return (a.value == b.value ? a.index < b.index : (a.value > b.value) == Largest) ? a : b;
  }
};

template <class T>
struct StoreEntry {
  T* y;
  std::int64_t* indices;
  int length;

  __host__ __device__ void operator()(std::ptrdiff_t row, Entry best) const {
    y[row] = wk::type_convert<T>(best.value);
    indices[row] = best.index - row * length;
  }
};

struct RowStart {
  int length;

  __host__ __device__ int operator()(int row) const { return row * length; }
};

int row_length(const Case& spec) {
  const std::vector<int> axes = spec.Axes();
  if (std::ranges::min(axes) + axes.size() != spec.Lengths().size()) {
    throw Unsupported("CUB reduces only over the last axes");
  }
  if (volume(spec.Lengths()) > INT32_MAX) throw Unsupported("more than 2^31 elements");
  return static_cast<int>(volume(spec.Lengths()) / volume(with_length(spec.Lengths(), axes, 1)));
}

template <class In, class Map, class Op, class Value, class Store>
void reduce_rows(Trial& trial, In in, Map map, Op op, Value identity, Store store, int rows,
                 int length) {
  const auto out = thrust::make_tabulate_output_iterator(store);
  const auto starts =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{length});
  cudaStream_t stream = trial.Context().Stream();
  std::size_t bytes = 0;
  const auto call = [&](void* scratch) {
    const cudaError_t status = rows == 1
                                   ? cub::DeviceReduce::TransformReduce(
                                         scratch, bytes, in, out, length, op, map, identity, stream)
                                   : cub::DeviceSegmentedReduce::Reduce(
                                         scratch, bytes, thrust::make_transform_iterator(in, map),
                                         out, rows, starts, starts + 1, op, identity, stream);
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  };
  call(nullptr);
  call(trial.Context().BorrowScratch(bytes).At<std::byte>());
}

template <Term Kind, class Op>
void run_operator(Trial& trial) {
  const Case& spec = trial.Spec();
  const int length = row_length(spec);
  const std::string fn = spec.Text("fn");
  const float identity = fn == "MIN" ? INFINITY : fn == "MAX" ? -INFINITY : 0;
  const auto divisor = static_cast<float>(fn == "AVG" ? length : 1);
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(with_length(x.lengths, spec.Axes(), 1));
    trial.Time([&] {
      reduce_rows(trial, trial.Data(x), ToTerm<Kind>{}, Op{}, identity,
                  StoreResult<T>{trial.Data(y), divisor, Kind == Term::kSquare}, volume(y.lengths),
                  length);
    });
    check_reduce(trial, x, y);
  });
}

template <bool Largest>
void run_arg_operator(Trial& trial) {
  const Case& spec = trial.Spec();
  const int length = row_length(spec);
  with_type<float, wk::half_t, wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(with_length(x.lengths, spec.Axes(), 1));
    const auto indices = trial.Output<std::int64_t>(y.lengths);
    trial.Time([&] {
      reduce_rows(trial, thrust::counting_iterator<int>(0), ToEntry<T>{trial.Data(x)},
                  BetterEntry<Largest>{}, Entry{Largest ? -INFINITY : INFINITY, INT32_MAX},
                  StoreEntry<T>{trial.Data(y), trial.Data(indices), length}, volume(y.lengths),
                  length);
    });
    check_arg_reduce(trial, x, y, indices);
  });
}

void run_reduce(Trial& trial) {
  using Add = cuda::std::plus<float>;
  using Max = cuda::maximum<float>;
  trial.RunChoice("fn", {{"ADD", run_operator<Term::kPlain, Add>},
                         {"AVG", run_operator<Term::kPlain, Add>},
                         {"MIN", run_operator<Term::kPlain, cuda::minimum<float>>},
                         {"MAX", run_operator<Term::kPlain, Max>},
                         {"AMAX", run_operator<Term::kAbsolute, Max>},
                         {"NORM1", run_operator<Term::kAbsolute, Add>},
                         {"NORM2", run_operator<Term::kSquare, Add>}});
}

void run_arg_reduce(Trial& trial) {
  trial.RunChoice("fn", {{"MIN", run_arg_operator<false>}, {"MAX", run_arg_operator<true>}});
}

const Registration kReduce("reduce", run_reduce);
const Registration kArgReduce("arg_reduce", run_arg_reduce);

}  // namespace
}  // namespace bench
