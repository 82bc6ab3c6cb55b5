// Runs the sharded tests on the ranks of MPI_COMM_WORLD, and tests the adapter.
#include "wavekit/sharded/mpi.hpp"

#include "sharded/ranks.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/graph.hpp"

namespace {
bool gathers_fail = false;
}

// MPI's profiling interface lets a program stand in for a call. A negative count is a real failure.
// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-*)
extern "C" int MPI_Allgather(const void* from, int from_count, MPI_Datatype from_type, void* to,
                             int to_count, MPI_Datatype to_type, MPI_Comm comm) {
  return PMPI_Allgather(from, from_count, from_type, to, gathers_fail ? -1 : to_count, to_type,
                        comm);
}

namespace wavekit_test {
namespace {

using wk::sharded::MpiCommunicator;
using Bytes = wk::DeviceTensor<unsigned char, 1>;

class Mpi : public testing::Environment {
  void SetUp() override {
    EXPECT_EQ(error_of([] { const MpiCommunicator early{MPI_COMM_WORLD}; }),
              "MpiCommunicator: MPI isn't initialised, or is finalised");
    MPI_Init(nullptr, nullptr);
  }

  void TearDown() override {
    wk::Context ctx;
    MpiCommunicator outlives_mpi{MPI_COMM_WORLD};
    MPI_Finalize();
    EXPECT_EQ(error_of([&] { outlives_mpi.AllGather(ctx, nullptr, nullptr, 1); }),
              "MpiCommunicator: MPI is finalised");
  }
};

const testing::Environment* const kMpi = testing::AddGlobalTestEnvironment(new Mpi);

void on_world(const RankCheck& check) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  MpiCommunicator comm{MPI_COMM_WORLD};
  const Shared own = check(ctx, comm);
  Shared first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  EXPECT_TRUE(same_bits(own, first)) << "rank " << comm.Rank() << " differs from rank 0";
}

INSTANTIATE_TEST_SUITE_P(Mpi, Sharded, testing::Values(on_world));

// Each rank sends its own number.
std::vector<unsigned char> gather_ranks(wk::Context& ctx, Communicator& comm) {
  Bytes message{ctx, {1}};
  Bytes gathered{ctx, {comm.Size()}};
  ctx.FillBytes(message.Data(), comm.Rank(), 1);
  comm.AllGather(ctx, message.Data(), gathered.Data(), 1);
  return gathered.ToVector();
}

void expect_gathers(wk::Context& ctx, Communicator& comm) {
  int rank = 0;
  for (const int sent : gather_ranks(ctx, comm)) EXPECT_EQ(sent, rank++);
}

TEST(MpiAdapter, OutlivesTheGroupThatItWasGiven) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MpiCommunicator comm{half};
  MPI_Comm_free(&half);
  EXPECT_EQ(comm.Rank(), rank / 2);
  wk::Context ctx;
  expect_gathers(ctx, comm);
}

// To the emulator, every MPI is GPU-aware.
#if defined(WAVEKIT_EMULATE)
TEST(MpiAdapter, PassesDevicePointersIfAsked) {
  wk::Context ctx;
  MpiCommunicator comm{MPI_COMM_WORLD, {.gpu_aware = true}};
  expect_gathers(ctx, comm);
}
#endif

TEST(MpiAdapter, AFailureThrows) {
  wk::Context ctx;
  MpiCommunicator comm{MPI_COMM_WORLD};
  gathers_fail = true;
  const std::string error = error_of([&] { gather_ranks(ctx, comm); });
  gathers_fail = false;
  EXPECT_TRUE(error.starts_with("MpiCommunicator: MPI_Allgather failed: ")) << error;
}

TEST(MpiAdapter, RefusesAnIntercommunicator) {
  const MpiCommunicator world{MPI_COMM_WORLD};
  if (world.Size() == 1) GTEST_SKIP() << "it takes two ranks";
  const int side = world.Rank() % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &between);
  EXPECT_EQ(error_of([&] { const MpiCommunicator both{between}; }),
            "MpiCommunicator: an intercommunicator has no single group of ranks");
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

TEST(MpiAdapter, RefusesWhatItCannotDo) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  MpiCommunicator comm{MPI_COMM_WORLD};
  EXPECT_EQ(error_of([] { const MpiCommunicator none{MPI_COMM_NULL}; }),
            "MpiCommunicator: the communicator is MPI_COMM_NULL");
  EXPECT_EQ(error_of([&] { wk::Graph(ctx, [&] { comm.AllGather(ctx, nullptr, nullptr, 1); }); }),
            "MpiCommunicator: MPI calls can't be captured in a graph: use NcclCommunicator");
  EXPECT_EQ(
      error_of([&] { comm.AllGather(ctx, nullptr, nullptr, 1U << 31); }),
      "MpiCommunicator: a message of 2147483648 bytes is too long: pass fewer rows at a time");
}

TEST(MpiAdapter, EveryRankThrowsIfOneFailsOrDisagrees) {
  wk::Context ctx;
  MpiCommunicator comm{MPI_COMM_WORLD};
  if (comm.Size() == 1) GTEST_SKIP() << "it takes two ranks";
  Bytes bytes{ctx, {2 * comm.Size()}};
  const auto error_of_gather = [&](std::size_t count) {
    return error_of([&] { comm.AllGather(ctx, bytes.Data(), bytes.Data(), count); });
  };
  if (comm.Rank() == 1) {
    EXPECT_TRUE(comm.AnnounceFailure());
  } else {
    EXPECT_EQ(error_of_gather(1), "MpiCommunicator: the call failed on another rank");
  }
  EXPECT_EQ(error_of_gather(comm.Rank() == 1 ? 2 : 1),
            "MpiCommunicator: the ranks disagree on rows, k or types: their messages have from 1 "
            "to 2 bytes");
  EXPECT_NE(comm.Rank() == 1 ? error_of([&] { comm.SkipAllGather(); }) : error_of_gather(1),
            "no error");
  expect_gathers(ctx, comm);
}

}  // namespace
}  // namespace wavekit_test
