// A correct program that does random things with buffers, sub-buffers and two queues, and compares each result with a
// copy on the host. Usage: random_commands SEED COMMANDS [large] [LEFT-OUT COMMAND]...
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>

#include "example.hpp"

namespace {

constexpr const char* source = R"(
kernel void stir(global uint* out, global const uint* in, uint salt) {
  out[get_global_id(0)] = out[get_global_id(0)] * 3 + in[get_global_id(0)] + salt;
})";
constexpr std::size_t word = sizeof(cl_uint);
constexpr std::size_t row = 256;  // In words. It is a multiple of every device's alignment for sub-buffers.

using Words = std::vector<cl_uint>;

/// A buffer or a sub-buffer, with what it should hold.
struct View {
  cl_mem handle = nullptr;
  std::shared_ptr<Words> root;
  std::size_t origin = 0;
  std::size_t count = 0;
  bool is_part = false;

  cl_uint* expected() const { return root->data() + origin; }
};

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("wrong: %s\n", what);
  std::fflush(stdout);
  std::_Exit(1);
}
#define SUCCEEDS(call) require((call) == CL_SUCCESS, #call)

class Player : Setup {
 public:
  Player(unsigned seed, bool large) : Setup(source), random_(seed) {
    // With this much in use, cldiag treats all further buffers as it does large ones.
    cl_ulong memory = 0;
    clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, nullptr);
    for (std::size_t left = large ? memory / 64 : 0, size = 0; left > 0; left -= size)
      buffer(size = std::min<std::size_t>(left, 16 << 20));
    for (int i = 0; i < 3; ++i) create();
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

  void create() { add_buffer(0); }
  void create_pinned() { add_buffer(CL_MEM_ALLOC_HOST_PTR); }
  void divide() { add_part(false); }
  void overlap() { add_part(true); }
  void release() { drop(false); }
  void release_parent() { drop(true); }

  void write() {
    const View view = any();
    const std::size_t first = below(view.count);
    const Words words = noise(1 + below(view.count - first));
    std::copy(words.begin(), words.end(), view.expected() + first);
    upload(view, first, words.size());
  }

  void read() { compare(any()); }

  void fill() {
    const View view = any();
    const std::size_t first = below(view.count);
    const std::size_t count = 1 + below(view.count - first);
    const cl_uint value = noise(1).front();
    std::fill_n(view.expected() + first, count, value);
    SUCCEEDS(clEnqueueFillBuffer(queue, view.handle, &value, word, first * word, count * word, 0, nullptr, nullptr));
  }

  void copy() {
    const View to = any();
    const View from = any();
    if (to.root == from.root) return;
    const std::size_t count = 1 + below(std::min(to.count, from.count));
    std::copy_n(from.expected() + from.count - count, count, to.expected());
    SUCCEEDS(clEnqueueCopyBuffer(queue, from.handle, to.handle, (from.count - count) * word, 0, count * word, 0,
                                 nullptr, nullptr));
  }

  void copy_rectangle() {
    const View to = any();
    const View from = any();
    if (to.root == from.root) return;
    const std::size_t start[] = {2 * word, 1, 0};
    const std::size_t corner[] = {0, 0, 0};
    const std::size_t region[] = {4 * word, 1 + below(7), 1};
    for (std::size_t y = 0; y < region[1]; ++y)
      std::copy_n(from.expected() + (y + 1) * 16 + 2, 4, to.expected() + y * 8);
    SUCCEEDS(clEnqueueCopyBufferRect(queue, from.handle, to.handle, start, corner, region, 16 * word, 0, 8 * word, 0, 0,
                                     nullptr, nullptr));
  }

  void map() {
    const View view = any();
    const std::size_t first = below(view.count);
    const std::size_t count = 1 + below(view.count - first);
    const cl_map_flags kinds[] = {CL_MAP_READ, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};
    const cl_map_flags flags = kinds[below(3)];
    auto* const mapped = static_cast<cl_uint*>(clEnqueueMapBuffer(queue, view.handle, CL_TRUE, flags, first * word,
                                                                  count * word, 0, nullptr, nullptr, nullptr));
    require(mapped != nullptr, "clEnqueueMapBuffer");
    require((flags & CL_MAP_READ) == 0 || std::equal(mapped, mapped + count, view.expected() + first), "a map");
    if (flags != CL_MAP_READ) {
      const Words words = noise(count);
      std::copy(words.begin(), words.end(), mapped);
      std::copy(words.begin(), words.end(), view.expected() + first);
    }
    SUCCEEDS(clEnqueueUnmapMemObject(queue, view.handle, mapped, 0, nullptr, nullptr));
  }

  void migrate() {
    const View view = any();
    const View other = any();
    const bool forgets = below(4) == 0;
    const cl_mem handles[] = {view.handle, other.handle};
    const cl_mem_migration_flags flags =
        (below(2) == 0 ? CL_MIGRATE_MEM_OBJECT_HOST : 0) | (forgets ? CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED : 0);
    cl_event moved = nullptr;
    cl_command_type type = 0;
    SUCCEEDS(clEnqueueMigrateMemObjects(queue, forgets || view.root == other.root ? 1 : 2, handles, flags, 0, nullptr,
                                        &moved));
    clGetEventInfo(moved, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    require(type == CL_COMMAND_MIGRATE_MEM_OBJECTS, "the type of a migration's event");
    clReleaseEvent(moved);
    if (forgets) upload(view, 0, view.count);
  }

  void launch() {
    const View out = any();
    const View in = any();
    if (out.root == in.root) return;
    const std::size_t count = std::min(out.count, in.count) / 16 * 16;
    const std::size_t group = 16;
    const cl_uint salt = noise(1).front();
    for (std::size_t i = 0; i < count; ++i) out.expected()[i] = out.expected()[i] * 3 + in.expected()[i] + salt;
    set_arguments(stir_, out.handle, in.handle, salt);
    SUCCEEDS(clEnqueueNDRangeKernel(queue, stir_, 1, nullptr, &count, &group, 0, nullptr, nullptr));
  }

  void change_queue() {
    SUCCEEDS(clFinish(queue));
    std::swap(queue, other_queue_);
  }

  void finish() {
    std::stable_partition(views_.begin(), views_.end(), std::mem_fn(&View::is_part));
    for (const View& view : views_) {
      compare(view);
      SUCCEEDS(clReleaseMemObject(view.handle));
    }
  }

 private:
  void add_buffer(cl_mem_flags placement) {
    if (views_.size() > 12) return release();
    const auto words = std::make_shared<Words>(noise(row * (1 + below(8)) + below(2) * below(row)));
    const bool copies = below(2) == 0;
    const cl_mem_flags flags = (copies ? CL_MEM_COPY_HOST_PTR : 0) | placement;
    cl_mem handle = clCreateBuffer(context, flags, words->size() * word, copies ? words->data() : nullptr, nullptr);
    views_.push_back({handle, words, 0, words->size()});
    if (!copies) upload(views_.back(), 0, words->size());
  }

  void add_part(bool may_overlap) {
    const View whole = any();
    if (whole.is_part || views_.size() > 12) return;
    const std::size_t origin = row * below(whole.count / row);
    const std::size_t count = row + below(whole.count - origin - row + 1);
    const auto is_in_the_way = [&](const View& other) {
      return other.is_part && other.root == whole.root && other.origin < origin + count &&
             origin < other.origin + other.count;
    };
    if (!may_overlap && std::any_of(views_.begin(), views_.end(), is_in_the_way)) return;
    const cl_buffer_region region{origin * word, count * word};
    views_.push_back({clCreateSubBuffer(whole.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr), whole.root,
                      origin, count, true});
  }

  void drop(bool even_with_parts) {
    std::swap(views_[below(views_.size())], views_.back());
    if (views_.size() < 4 || (!even_with_parts && !views_.back().is_part && views_of(views_.back()) > 1)) return;
    SUCCEEDS(clReleaseMemObject(views_.back().handle));
    views_.pop_back();
  }

  View any() { return views_[below(views_.size())]; }

  std::ptrdiff_t views_of(const View& view) const {
    return std::count_if(views_.begin(), views_.end(), [&](const View& other) { return other.root == view.root; });
  }

  Words noise(std::size_t count) {
    Words words(count);
    for (cl_uint& one : words) one = static_cast<cl_uint>(random_());
    return words;
  }

  void upload(const View& view, std::size_t first, std::size_t count) {
    SUCCEEDS(clEnqueueWriteBuffer(queue, view.handle, CL_TRUE, first * word, count * word, view.expected() + first, 0,
                                  nullptr, nullptr));
  }

  void compare(const View& view) {
    Words found(view.count);
    SUCCEEDS(clEnqueueReadBuffer(queue, view.handle, CL_TRUE, 0, view.count * word, found.data(), 0, nullptr, nullptr));
    require(std::equal(found.begin(), found.end(), view.expected()), "a read");
  }

  std::mt19937 random_;
  std::vector<View> views_;
  cl_kernel stir_ = kernel("stir");
  cl_command_queue other_queue_ = clCreateCommandQueue(context, device, 0, nullptr);
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  std::map<std::string, void (Player::*)()> commands{{"create", &Player::create},
                                                     {"create-pinned", &Player::create_pinned},
                                                     {"overlap", &Player::overlap},
                                                     {"release-parent", &Player::release_parent},
                                                     {"divide", &Player::divide},
                                                     {"release", &Player::release},
                                                     {"write", &Player::write},
                                                     {"read", &Player::read},
                                                     {"fill", &Player::fill},
                                                     {"copy", &Player::copy},
                                                     {"map", &Player::map},
                                                     {"copy-rectangle", &Player::copy_rectangle},
                                                     {"launch", &Player::launch},
                                                     {"migrate", &Player::migrate},
                                                     {"change-queue", &Player::change_queue}};
  for (int i = 3; i < argc; ++i) commands.erase(argv[i]);
  Player player(static_cast<unsigned>(std::stoul(argv[1])), argc > 3 && argv[3] == std::string("large"));
  for (int left = std::stoi(argv[2]); left > 0; --left)
    (player.*std::next(commands.begin(), static_cast<std::ptrdiff_t>(player.below(commands.size())))->second)();
  player.finish();
  std::puts("all right");
}
