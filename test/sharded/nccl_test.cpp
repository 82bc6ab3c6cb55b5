// Runs the sharded tests on an NCCL or RCCL communicator of one rank, and tests the adapter.
#include "wavekit/sharded/nccl.hpp"

#include "sharded/ranks.hpp"

namespace wavekit_test {
namespace {

using wk::sharded::NcclCommunicator;

ncclComm_t create_one_rank(bool blocking) {
  ncclUniqueId id;
  ncclComm_t comm = nullptr;
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = blocking ? 1 : 0;
  EXPECT_EQ(ncclGetUniqueId(&id), ncclSuccess);
  const ncclResult_t status = ncclCommInitRankConfig(&comm, 1, id, 0, &config);
  EXPECT_TRUE(status == ncclSuccess || status == ncclInProgress) << ncclGetErrorString(status);
  return comm;
}

// Setting one up is slow, so the tests share it.
ncclComm_t one_rank() {
  static ncclComm_t comm = create_one_rank(true);
  return comm;
}

void on_one_rank(const RankCheck& check) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  NcclCommunicator comm{one_rank()};
  check(ctx, comm);
}

INSTANTIATE_TEST_SUITE_P(Nccl, Sharded, testing::Values(on_one_rank));

TEST(NcclAdapter, CanBeCaptured) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  for (const bool blocking : {true, false}) {
    NcclCommunicator comm{blocking ? one_rank() : create_one_rank(false)};
    check_capture(ctx, comm);
  }
}

TEST(NcclAdapter, RefusesANullCommunicator) {
  EXPECT_EQ(error_of([] { const NcclCommunicator none{nullptr}; }),
            "NcclCommunicator: the communicator is null");
}

}  // namespace
}  // namespace wavekit_test
