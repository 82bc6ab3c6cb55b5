#include "boundary.hpp"

#include <bit>
#include <exception>
#include <map>
#include <string>
#include <utility>

namespace binding {
namespace {

void* (*allocate_in_python)(std::size_t bytes) = nullptr;

class TorchAllocator final : public wk::Allocator {
 public:
  void* Allocate(std::size_t bytes, wk::StreamHandle /*stream*/) override {
    return borrow_from_torch(bytes);
  }

  // Python lets go of the memory after the call.
  void Deallocate(void* /*memory*/, std::size_t /*bytes*/,
                  wk::StreamHandle /*stream*/) noexcept override {}
};

// Each thread has its own contexts, since a call releases all of its context's scratch memory.
wk::Context& context_for(std::int64_t device, std::int64_t stream) {
  static TorchAllocator allocator;
  thread_local std::map<std::pair<std::int64_t, std::int64_t>, wk::Context> contexts;
  const wk::ContextOptions options{.device = device, .allocator = &allocator};
  return contexts.try_emplace({device, stream}, reinterpret_cast<wk::StreamHandle>(stream), options)
      .first->second;
}

// No scratch outlives its call, so that each CUDA graph has its own, from that graph's pool.
void run_and_release(wk::Context& ctx, const std::function<void(wk::Context&)>& body) {
  try {
    body(ctx);
  } catch (...) {
    ctx.ReleaseScratch();
    throw;
  }
  ctx.ReleaseScratch();
}

}  // namespace

void* borrow_from_torch(std::size_t bytes) {
  // PyTorch aligns memory on the CPU to only 64 bytes.
  constexpr std::uintptr_t kSlack = 255;
  const auto address = reinterpret_cast<std::uintptr_t>(allocate_in_python(bytes + kSlack));
  if (address == 0) throw wk::Error("PyTorch has no memory for scratch");
  return reinterpret_cast<void*>((address + kSlack) & ~kSlack);
}

std::span<const std::int64_t> Reader::Take(std::size_t count) {
  if (count > words_.size()) throw wk::Error("the native call got too few arguments");
  return std::exchange(words_, words_.subspan(count)).first(count);
}

double Reader::Read(wk::TypeTag<double> /*type*/) { return std::bit_cast<double>(Take(1)[0]); }

wk::Axes Reader::Read(wk::TypeTag<wk::Axes> /*type*/) { return Take(Take(1)[0]); }

Out Reader::Read(wk::TypeTag<Out> /*type*/) {
  auto* const data = reinterpret_cast<void*>(Take(1)[0]);
  const wk::DataType type = Read(wk::TypeTag<wk::DataType>{});
  const std::size_t rank = Take(1)[0];
  const auto lengths = Take(rank);
  return {data, type, lengths, Take(rank)};
}

const char* run_guarded(Reader& reader, const std::function<void(wk::Context&)>& body) noexcept {
  thread_local std::string message;
  try {
    const auto place = reader.Take(2);
    run_and_release(context_for(place[0], place[1]), body);
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace binding

// Takes the function that allocates scratch, and returns the back end's name.
extern "C" __attribute__((visibility("default"))) const char* wavekit_start(
    void* (*allocate)(std::size_t bytes)) {
  binding::allocate_in_python = allocate;
  return wavekit::kBackendName;
}
