// One line of a recording: an OpenCL call over numbered objects. docs/recording-format.md describes the text.
#pragma once

#include <span>

#include "cldiag/base/text.hpp"
#include "cldiag/protocol/functions.hpp"

namespace cldiag::recording {

using protocol::Function;
using Numbers = std::vector<std::uint64_t>;
/// Objects of all types count together, from 1.
using Id = std::uint64_t;

enum class Key : std::uint8_t {
  made,
  context,
  queue,
  program,
  kernel,
  memory,
  target,
  sampler,
  mapping,
  event,
  memories,
  waits,
  made_event,
  blocking,
  flags,
  index,
  size,
  offset,
  origin,
  row_pitch,
  slice_pitch,
  target_offset,
  target_origin,
  target_row_pitch,
  target_slice_pitch,
  host_origin,
  host_row_pitch,
  host_slice_pitch,
  region,
  global_offset,
  global,
  local,
  format,
  shape,
  alignment,
  normalised,
  addressing,
  filter,
  error,
  source,
  launch,
  site,
  call,
  name,
  data,
  got,
  platform,
  driver,
  text,
  type,
  unwritten,
  expected,
};
constexpr auto names(Key /*tag*/) {
  return name_list("new", "context", "queue", "program", "kernel", "memory", "target", "sampler", "mapping", "event",
                   "memories", "waits", "new-event", "blocking", "flags", "index", "size", "offset", "origin",
                   "row-pitch", "slice-pitch", "target-offset", "target-origin", "target-row-pitch",
                   "target-slice-pitch", "host-origin", "host-row-pitch", "host-slice-pitch", "region", "global-offset",
                   "global", "local", "format", "shape", "alignment", "normalised", "addressing", "filter", "error",
                   "source", "launch", "site", "call", "name", "data", "got", "platform", "driver", "text", "type",
                   "unwritten", "expected");
}

/// The keys that name objects which exist already.
inline constexpr std::array object_keys{Key::context, Key::queue,    Key::program, Key::kernel,
                                        Key::memory,  Key::target,   Key::sampler, Key::mapping,
                                        Key::event,   Key::memories, Key::waits};

/// A key that is missing reads as 0, or as empty.
class Fields {
 public:
  /// Refuses an unknown key and a malformed value.
  static Fields parse(std::string_view words);

  bool has(Key key) const { return find(key) != nullptr; }
  std::uint64_t operator[](Key key) const { return at(key, 0); }
  std::uint64_t at(Key key, std::size_t index) const;
  std::span<const std::uint64_t> list(Key key) const;
  std::string_view text(Key key) const;

  Fields& set(Key key, std::uint64_t number) { return set_list(key, number == 0 ? Numbers{} : Numbers{number}); }
  Fields& set_list(Key key, Numbers numbers);
  Fields& set_text(Key key, std::string value);
  Fields& erase(Key key);

  /// "WORD key=value key=value"
  std::string line(std::string_view word) const;

 private:
  struct Field {
    Key key;
    Numbers numbers;
    std::string text;
  };
  const Field* find(Key key) const;
  Fields& put(Field field);

  std::vector<Field> fields_;
};

struct Call : Fields {
  Function function = Function::none;

  Call() = default;
  explicit Call(Function called, Fields fields = {}) : Fields(std::move(fields)), function(called) {}
  /// Refuses a function that no recording holds.
  static Call parse(std::string_view line);
  std::string line() const { return Fields::line(name_of(function)); }

  protocol::CallKind kind() const { return kind_of(function); }
  bool is(std::same_as<Function> auto... functions) const { return ((function == functions) || ...); }
  bool is_launch() const { return is(Function::clEnqueueNDRangeKernel); }
  bool is_map() const {
    return is(Function::clEnqueueMapBuffer, Function::clEnqueueMapImage, Function::clEnqueueSVMMap);
  }
  bool is_unmap() const { return is(Function::clEnqueueUnmapMemObject, Function::clEnqueueSVMUnmap); }
  /// It creates an object with CL_MEM_USE_HOST_PTR.
  bool lends_memory() const;
  bool is_fill() const {
    return is(Function::clEnqueueFillBuffer, Function::clEnqueueFillImage, Function::clEnqueueSVMMemFill);
  }
  /// It copies to the host's memory, and is no map.
  bool is_read() const;
  /// It copies from the host's memory, and is no unmap.
  bool is_write() const;
  /// Only a recording that was written by hand has one.
  bool is_query() const { return is(Function::clGetMemObjectInfo, Function::clGetEventInfo); }
  /// The host gets data from it.
  bool gives_data() const;
  /// It returns only when commands have ended.
  bool waits() const { return kind() == protocol::CallKind::wait || (*this)[Key::blocking] != 0; }
  /// The object of a retain or a release, or the block of clSVMFree.
  Id subject() const;
};

}  // namespace cldiag::recording
