// Calls in a process that also uses CUDA for itself.
#include <cuda.h>
#include <gtest/gtest.h>

#include <vector>

#include "ops/softmax/trial.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/runtime/graph.hpp"

// Calls the driver without linking it.
#define DRIVER(name) wk::platform::driver_function<decltype(name)>(#name, CUDA_VERSION)

namespace wavekit_test {
namespace {

View<float> row_at(void* data) {
  return wk::make_tensor_view(static_cast<float*>(data), Extents{4});
}

TEST(CudaProcess, AStreamMayHaveOnlyPartOfTheGpu) {
  const wk::Context whole;
  for (const unsigned flags : {0U, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}}) {
    CUdevResource all{};
    CUdevResource part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUstream stream = nullptr;
    ASSERT_EQ(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, flags, 16),
              CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM),
              CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0),
              CUDA_SUCCESS);
    {
      wk::Context ctx{stream};
      for (const Extents& lengths :
           {Extents{64, 128256}, Extents{2, 500000}, Extents{1, 3000000}}) {
        EXPECT_TRUE(Forward<float>::Check(ctx, {lengths}));
      }
      EXPECT_TRUE(Forward<float>::Check(ctx, {{8192, 256}, {0}}));
    }
    DRIVER(cuStreamDestroy)(stream);
    DRIVER(cuGreenCtxDestroy)(green);
  }
}

TEST(CudaProcess, APendingErrorStays) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 55), cudaErrorMemoryAllocation);
  {
    const wk::OwnedStream stream;
    wk::Context ctx{stream.Get()};
    EXPECT_TRUE(Forward<float>::Check(ctx, {{1, 3000000}}));
    wk::Graph{ctx, [&] { ctx.ReserveScratch(1 << 24); }}.Launch();
  }
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

TEST(CudaProcess, AViewMustBeOfMemoryThatTheDeviceCanReach) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const GuardedTensor<float> y{ctx, {{4}}};
  const std::vector<float> quarters(4, 0.25);
  std::vector<float> host(4);
  const auto call = [&](void* x) { Forward<float>::Call(ctx, row_at(x), y.View()); };
  if (!ctx.Device().reads_host_memory) {
    const std::string refusal =
        "softmax: x points to memory that device 0 can't reach: use its own, managed or pinned "
        "memory";
    EXPECT_EQ(error_of([&] { call(host.data()); }), refusal);
    EXPECT_EQ(error_of([&] { wk::Graph(ctx, [&] { call(host.data()); }); }), refusal);
    EXPECT_EQ(ctx.DryRun([&] { call(host.data()); }).launches.size(), 1U);
    EXPECT_TRUE(y.IsUntouched());
  }

  void* pinned = nullptr;
  void* managed = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, 16), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, 16), cudaSuccess);
  for (void* x : {pinned, managed}) {
    std::memset(x, 0, 16);
    ctx.FillBytes(y.Data(), 0, 16);
    call(x);
    EXPECT_EQ(y.Get(), quarters);
  }
  cudaFreeHost(pinned);
  cudaFree(managed);

  // This memory exists only while the graph runs.
  wk::Graph{ctx,
            [&] {
              void* x = wk::platform::allocate_on(stream.Get(), 16);
              ctx.FillBytes(x, 0, 16);
              ctx.FillBytes(y.Data(), 0, 16);
              call(x);
              wk::platform::deallocate_on(stream.Get(), x);
            }}
      .Launch();
  EXPECT_EQ(y.Get(), quarters);
}

}  // namespace
}  // namespace wavekit_test
