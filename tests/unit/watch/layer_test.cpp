#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/lists.hpp"
#include "fake_driver.hpp"
#include "testing.hpp"

using namespace cldiag;
using namespace testing;

TEST_CASE("the tracker counts references, and remembers a released handle") {
  LayerUnderTest layer;
  cl_mem buffer = layer.buffer();
  layer.cl.clRetainMemObject(buffer);
  layer.cl.clReleaseMemObject(buffer);
  layer.fill(layer.queue(), buffer, 0);
  CHECK(layer.session->tracker.find(buffer)->references == 1);
  CHECK(layer.reported<protocol::ReleasedObjectUsed>().empty());
  layer.cl.clReleaseMemObject(buffer);
  layer.fill(layer.queue(), buffer, 0);
  CHECK(layer.reported<protocol::ReleasedObjectUsed>().at(0).type == protocol::ObjectType::buffer);
}

TEST_CASE("a handle of another context, and a queue that never was one") {
  LayerUnderTest layer;
  layer.fill(layer.queue(), layer.cl.clCreateBuffer(layer.new_context(), 0, 1024, nullptr, nullptr), 0);
  CHECK(layer.reported<protocol::ContextsMixed>().size() == 1);
  layer.cl.clFinish(reinterpret_cast<cl_command_queue>(12));
  CHECK(layer.reported<protocol::InvalidQueue>().at(0).handle == 12);
}

TEST_CASE("a refusal is reported once, with its rule and its numbers") {
  LayerUnderTest layer;
  for (int i = 0; i < 2; ++i) layer.fill(layer.queue(), layer.buffer(), 2000);
  const std::vector<protocol::CallFailed> failed = layer.reported<protocol::CallFailed>();
  REQUIRE(failed.size() == 1);
  CHECK(failed[0].survivable);
  CHECK(failed[0].refusal.numbers == std::vector<std::uint64_t>{2000, 16, 1024});
}

TEST_CASE("only the bytes that are mapped conflict, and only until they are unmapped") {
  LayerUnderTest layer;
  cl_command_queue queue = layer.queue();
  cl_mem buffer = layer.buffer();
  const auto map = [&] {
    return layer.cl.clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 100, 0, nullptr, nullptr, nullptr);
  };
  void* mapped = map();
  layer.fill(queue, buffer, 100);
  layer.cl.clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
  layer.fill(queue, buffer, 0);
  CHECK(layer.reported<protocol::CommandsConflict>().empty());
  map();
  layer.fill(queue, buffer, 99);
  CHECK(layer.reported<protocol::CommandsConflict>().at(0).kind == protocol::CommandsConflict::Kind::mapped);
}

TEST_CASE("a shared block that is freed twice") {
  LayerUnderTest layer;
  void* block = layer.cl.clSVMAlloc(layer.context, 0, 64, 0);
  layer.cl.clSVMFree(layer.context, block);
  CHECK(layer.reported<protocol::SharedBlockMisused>().empty());
  layer.cl.clSVMFree(layer.context, block);
  CHECK(layer.reported<protocol::SharedBlockMisused>().at(0).problem ==
        protocol::SharedBlockMisused::Problem::freed_twice);
}

namespace {

/// Makes random commands and waits, and keeps the full order between them as the specification defines it.
class RandomCommands {
 public:
  explicit RandomCommands(unsigned seed) : dice_(seed) {}

  void step() {
    const std::size_t queue = dice_.below(queues_.size());
    if (dice_.chance(8) && !all_.empty()) return wait(queue);
    const bool barrier = dice_.chance(4);
    const bool writes = !barrier && dice_.chance(2);
    Issued made{queue, barrier, writes};
    std::vector<cl_event> list;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (dice_.chance(2)) list.push_back(all_[i].event);
    }
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const bool by_queue = all_[i].queue == queue && (queue == 0 || all_[i].barrier || (!writes && list.empty()));
      if (by_queue || is_among(all_[i].event, list)) made.after |= all_[i].after | 1U << i;
    }
    for (std::size_t i = 0; i < all_.size(); ++i)
      has_conflict = has_conflict || (writes && all_[i].writes && ((made.after | complete_) >> i & 1) == 0);
    const auto enqueue = barrier ? layer.cl.clEnqueueBarrierWithWaitList : layer.cl.clEnqueueMarkerWithWaitList;
    if (writes) made.event = layer.fill(queues_.at(queue), buffer_, 0, list);
    if (!writes)
      enqueue(queues_.at(queue), static_cast<cl_uint>(list.size()), list.empty() ? nullptr : list.data(), &made.event);
    all_.push_back(made);
  }

  LayerUnderTest layer;
  bool has_conflict = false;

 private:
  struct Issued {
    std::size_t queue;
    bool barrier;
    bool writes;
    unsigned after = 0;
    cl_event event = nullptr;
  };

  void wait(std::size_t queue) {
    const bool finishes = dice_.chance(2);
    const std::size_t chosen = dice_.below(all_.size());
    finishes ? layer.cl.clFinish(queues_.at(queue)) : layer.cl.clWaitForEvents(1, &all_[chosen].event);
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (finishes ? all_[i].queue == queue : i == chosen) complete_ |= all_[i].after | 1U << i;
    }
  }

  Dice dice_;
  std::array<cl_command_queue, 3> queues_{layer.queue(), layer.queue(false), layer.queue(false)};
  cl_mem buffer_ = layer.buffer();
  std::vector<Issued> all_;
  unsigned complete_ = 0;
};

}  // namespace

TEST_CASE("two writes conflict exactly if no chain of queues, events, barriers and waits orders them") {
  int with_conflict = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomCommands commands(seed);
    for (int i = 0; i < 9; ++i) commands.step();
    INFO(seed);
    CHECK(commands.layer.reported<protocol::CommandsConflict>().empty() == !commands.has_conflict);
    with_conflict += commands.has_conflict ? 1 : 0;
  }
  CHECK((with_conflict > 80 && with_conflict < 320));
}

TEST_CASE("the first overlap of two regions is the first byte that both hold") {
  Dice dice(5);
  const auto random_region = [&] {
    Region region{dice.below(40), 1 + dice.below(5), 1 + dice.below(4), 0, 1 + dice.below(3)};
    region.row_pitch = region.width + dice.below(6);
    region.slice_pitch = region.rows * region.row_pitch + dice.below(9);
    return region;
  };
  const auto holds = [](const Region& region, std::uint64_t byte) {
    for (std::uint64_t i = 0; i < region.runs(); ++i) {
      if (region.run(i).overlaps({byte, byte + 1})) return true;
    }
    return false;
  };
  for (int round = 0; round < 2000; ++round) {
    const Region a = random_region();
    const Region b = random_region();
    std::uint64_t first = 0;
    while (first < 300 && !(holds(a, first) && holds(b, first))) ++first;
    REQUIRE(first_overlap(a, b).value_or(Interval{300}).begin == first);
  }
}

TEST_CASE("the nearest image format keeps the channels, and then their type") {
  const std::array<cl_image_format, 4> formats{
      {{CL_RG, CL_UNORM_INT8}, {CL_RGBA, CL_FLOAT}, {CL_BGRA, CL_UNORM_INT8}, {CL_RGBA, CL_UNORM_INT8}}};
  CHECK(nearest_format({CL_RGB, CL_UNORM_INT8}, formats) == &formats[3]);
  CHECK(nearest_format({CL_R, CL_UNORM_INT8}, formats) == formats.data());
  CHECK(pixel_bytes({CL_RGB, CL_UNORM_INT8}) == 0);
  CHECK(pixel_bytes({CL_RGB, CL_UNORM_SHORT_565}) == 2);
  CHECK(pixel_bytes({CL_RG, CL_FLOAT}) == 8);
}
