// The simulated device has no compiler. It knows the project's kernels by name, and decides from the addresses
// that they touch whether they fault.
#include <algorithm>
#include <cstring>
#include <sstream>

#include "driver.hpp"

namespace sim {
namespace {

class Launch {
 public:
  Launch(cl_kernel kernel, Range size) : range(size), kernel_(kernel), context_(kernel->program->context) {}

  const Range range;

  std::uint64_t value(cl_uint index) const { return kernel_->arguments[index].value; }
  cl_int number(cl_uint index) const { return static_cast<cl_int>(value(index)); }
  bool alive() const { return context_->fault == Fault::none; }
  void fault(Fault kind) {
    if (alive()) context_->fault = kind;
  }

  /// Pages are large, so up to 64 MiB past a buffer an access lands in memory that exists.
  char* at(cl_uint index, std::uint64_t offset) {
    if (kernel_->arguments[index].is_pointer) return reinterpret_cast<char*>(value(index)) + offset;
    const auto* buffer = reinterpret_cast<cl_mem>(value(index));
    if (buffer == nullptr) fault(Fault::null_access);
    if (buffer != nullptr && offset > buffer->size + (std::uint64_t{64} << 20)) fault(Fault::far_access);
    return buffer != nullptr && alive() ? memory() + buffer->address + offset : scratch_.data();
  }
  cl_int& cell(cl_uint index, std::uint64_t element) {
    return *reinterpret_cast<cl_int*>(at(index, element * sizeof(cl_int)));
  }

  std::string macros() const {
    return std::string("CLDIAG_PLAIN_COUNTING=1\n__OPENCL_C_VERSION__=") +
           (kernel_->program->is_version_2 ? "200\nCLDIAG_GENERIC_SPACE=1\n" : "120\n");
  }
  std::size_t lanes() const { return sub_group_size(kernel_); }

  /// The share of its groups that a checked kernel has been told to run.
  double share() const {
    if (kernel_->program->source.find("cld_part __cld_part") == std::string::npos) return 1;
    const std::uint64_t part = value(static_cast<cl_uint>(signature(kernel_->name).size()) + 2);
    return static_cast<double>((part >> 32) - (part & UINT32_MAX) + 1) / 0x1p32;
  }

  /// The original's time for the whole range.
  void take(double seconds) {
    const double limit = personality().watchdog;
    if (kernel_->checked)
      seconds *= share() * (kernel_->program->source.find("__cld_touch") != std::string::npos ? 100 : 3);
    if (limit > 0)
      append_to("launches.log", (kernel_->checked ? "checked " : "original ") + std::to_string(seconds) + " " +
                                    std::to_string(share()) + "\n");
    if (limit > 0 && seconds > limit) fault(is("falls-off-bus") ? Fault::bus : Fault::timeout);
    context_->busy_until = std::max(context_->busy_until, now()) + (limit > 0 ? std::min(seconds, limit) : seconds);
  }

 private:
  cl_kernel kernel_;
  cl_context context_;
  alignas(16) std::array<char, 16> scratch_{};
};

void copy_table(Launch& l) {
  // The corners decide whether it faults, and the first rows are all that anyone reads back.
  for (std::size_t row = 0; row < l.range[0] && l.alive();
       row = row < 16 || row + 1 == l.range[0] ? row + 1 : l.range[0] - 1) {
    for (std::size_t column = 0; column < l.range[1]; ++column) {
      std::memmove(l.at(1, (row * l.value(2) + column) * 8), l.at(0, (row * l.range[1] + column) * 8), 8);
    }
  }
}

struct Kernel {
  std::string_view name;
  const char* arguments;
  void (*run)(Launch&);
};

constexpr Kernel kernels[] = {
    {"nothing", "", [](Launch&) {}},
    {"macros", "*out", [](Launch& l) { l.macros().copy(l.at(0, 0), std::string::npos); }},
    {"take_128", "", [](Launch&) {}},
    {"heavy", "*data rounds", [](Launch&) {}},
    {"touch_pages", "*out", [](Launch&) {}},
    {"fill", "*out value",
     [](Launch& l) {
       for (std::size_t i = 0; i < l.range[0]; ++i) l.cell(0, i) = l.number(1) + (is("wrong-results") ? 1 : 0);
     }},
    {"square_and_add", "*in *out addend",
     [](Launch& l) {
       for (std::size_t i = 0; i < l.range[0]; ++i) l.cell(1, i) = l.cell(0, i) * l.cell(0, i) + l.number(2);
     }},
    {"scatter", "*out first value",
     [](Launch& l) {
       for (std::size_t i = 0; i < l.range[0]; ++i) l.cell(0, l.value(1) + i) = l.number(2);
     }},
    {"gather", "*in *out index", [](Launch& l) { l.cell(1, 0) = l.cell(0, l.value(2)); }},
    {"copy_table", "*in *out row_length", copy_table},
    {"store_vector", "*out offset value",
     [](Launch& l) {
       if (l.number(1) % 16 != 0 && personality().vendor == nvidia) l.fault(Fault::misaligned);
       for (int i = 0; i < 4; ++i) l.cell(0, l.number(1) / 4 + i) = l.number(2) + i;
     }},
    {"stage", "*out index",
     [](Launch& l) {
       if (l.value(1) * sizeof(cl_int) > local_bytes) l.fault(Fault::local_access);
       l.cell(0, 0) = 63;
     }},
    {"count", "*total atomically",
     [](Launch& l) { l.cell(0, 0) = static_cast<cl_int>(l.range[0]) / (l.number(1) != 0 ? 1 : 32); }},
    {"look_up", "*indexes *table *out",
     [](Launch& l) {
       for (std::size_t i = 0; i < l.range[0]; ++i) l.cell(2, i) = l.cell(1, static_cast<cl_uint>(l.cell(0, i)));
     }},
    {"reverse", "*out length",
     [](Launch& l) {
       if (static_cast<std::size_t>(l.number(1)) < l.range[0]) l.take(3600);
       l.cell(0, 0) = static_cast<cl_int>(l.range[0]) - 1;
     }},
    {"use_scratch", "*out %scratch", [](Launch& l) { l.cell(0, 0) = 7; }},
    {"churn", "*out *indexes rounds",
     [](Launch& l) { l.take(static_cast<double>(l.range[0]) * l.number(2) * 0.5e-9); }},
    // The first link says how many microseconds the chains take. Below 0, they lead far out of the buffer.
    {"chase", "*out *links",
     [](Launch& l) {
       l.cell(1, 0) < 0 ? l.fault(Fault::far_access) : l.take(l.cell(1, 0) * 1e-6);
       ++l.cell(0, 0);
     }},
    {"lanes", "*out *indexes", [](Launch& l) { l.cell(0, 0) = static_cast<cl_int>(l.lanes()); }},
    {"spin", "*out rounds",
     [](Launch& l) {
       l.take(static_cast<double>(l.value(1)) * 1e-9 + 2e-5);
       l.cell(0, 0) = 1;
     }},
};

const Kernel* find(const std::string& name) {
  const auto* found =
      std::find_if(std::begin(kernels), std::end(kernels), [&](const Kernel& one) { return one.name == name; });
  return found == std::end(kernels) ? &kernels[0] : found;
}

}  // namespace

std::vector<std::string> signature(const std::string& kernel) {
  if (kernel == "take_128") return {128, "*buffer"};
  std::istringstream list(find(kernel)->arguments);
  std::vector<std::string> names;
  for (std::string name; list >> name;) names.push_back(name);
  return names;
}

std::size_t sub_group_size(cl_kernel kernel) {
  const bool is_required =
      is("intel") && kernel->program->source.find("intel_reqd_sub_group_size(16)") != std::string::npos;
  return kernel->checked && !is_required ? 8 : 16;
}

cl_int execute(cl_kernel kernel, Range range, std::size_t group) {
  if (group > 1024) return CL_INVALID_WORK_GROUP_SIZE;
  if (kernel->name == "heavy" && group > 256) return CL_OUT_OF_RESOURCES;
  const std::vector<std::string> names = signature(kernel->name);
  if (kernel->arguments.size() < names.size()) return CL_INVALID_KERNEL_ARGS;
  const void* block = nullptr;
  for (const auto& [i, argument] : kernel->arguments) {
    if (i < names.size() && names[i][0] == '%' && argument.size > local_bytes) return CL_OUT_OF_RESOURCES;
    if (argument.is_pointer) block = reinterpret_cast<const void*>(argument.value);
    if (!argument.is_buffer || argument.value == 0) continue;
    if (reinterpret_cast<cl_mem>(argument.value)->references == 0) return CL_INVALID_MEM_OBJECT;
    if (!use(reinterpret_cast<cl_mem>(argument.value))) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  Launch launch(kernel, range);
  if (launch.alive()) with_block_on_device(block, [&] { find(kernel->name)->run(launch); });
  return CL_SUCCESS;
}

}  // namespace sim
