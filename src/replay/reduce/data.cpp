#include "replay/reduce/data.hpp"

#include <cstring>
#include <utility>

#include "cldiag/capture/elements.hpp"

namespace cldiag::replay {
namespace {

bool stands_alone(const Capture& capture, std::size_t object) {
  return !capture.memory[object].parent &&
         std::none_of(capture.memory.begin(), capture.memory.end(),
                      [&](const CapturedMemory& other) { return other.parent == object; });
}

/// Pointers into a block of shared memory have to stay inside it.
std::uint64_t least_bytes(const Capture& capture, std::size_t object) {
  std::uint64_t least = 4;
  for (const CapturedArgument& argument : capture.arguments) {
    if (argument.kind == CapturedArgument::Kind::memory && argument.memory == object)
      least = std::max(least, argument.offset + 4);
  }
  return least;
}

void keep_bytes(CapturedMemory& object, Interval kept) {
  object.input = object.input.substr(kept.begin, kept.size());
  object.bytes = kept.size();
  std::erase_if(object.unwritten, [&](const Interval& range) { return !range.overlaps(kept); });
  for (Interval& range : object.unwritten)
    range = {std::max(range.begin, kept.begin) - kept.begin, std::min(range.end, kept.end) - kept.begin};
}

/// An integer just below the global size is most probably the count that it was rounded up from.
void scale_counts(Capture& capture, std::uint64_t before, std::uint64_t after, std::uint64_t group) {
  for (CapturedArgument& argument : capture.arguments) {
    const std::optional<capture::Element> element = capture::element_named(argument.type);
    if (!element || element->kind == capture::Element::Kind::floating || element->size != argument.value.size())
      continue;
    std::uint64_t count = 0;
    std::memcpy(&count, argument.value.data(), element->size);
    if (count > before || count + group < before || before - count >= after) continue;
    count = after - (before - count);
    std::memcpy(argument.value.data(), &count, element->size);
  }
}

enum class Part { range_only, front, back };

/// With fewer work-items in one dimension, and the part of each buffer that is in proportion to them.
Capture with_range(Capture capture, std::size_t dimension, std::uint64_t size, Part part) {
  const std::uint64_t before = std::exchange(capture.global_size[dimension], size);
  const std::uint64_t group = capture.local_size.empty() ? 1 : capture.local_size[dimension];
  if (size < group) capture.local_size[dimension] = size;
  if (part == Part::range_only) return capture;
  scale_counts(capture, before, size, group);
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    CapturedMemory& object = capture.memory[i];
    const std::uint64_t bytes = object.bytes / before * size;
    if (object.image || !stands_alone(capture, i) || object.bytes % before != 0 || bytes < least_bytes(capture, i))
      continue;
    keep_bytes(object, part == Part::back ? Interval{object.bytes - bytes, object.bytes} : Interval{0, bytes});
  }
  return capture;
}

void shrink_range(const Capture& current, const Attempt& attempt, std::size_t dimension) {
  const auto group = [&] {
    return current.local_size.empty() ? 1 : std::max<std::uint64_t>(current.local_size[dimension], 1);
  };
  const auto try_size = [&](std::uint64_t size, std::initializer_list<Part> parts) {
    return size > 0 && size < current.global_size[dimension] && std::any_of(parts.begin(), parts.end(), [&](Part part) {
             return attempt(with_range(current, dimension, size, part));
           });
  };
  try_size(group(), {Part::front, Part::range_only}) || try_size(4 * group(), {Part::front, Part::range_only});
  for (bool smaller = true; smaller;) {
    const std::uint64_t groups = current.global_size[dimension] / group();
    smaller = groups > 1 ? try_size((groups + 1) / 2 * group(), {Part::front, Part::back, Part::range_only})
                         : try_size(current.global_size[dimension] / 2, {Part::range_only});
  }
}

/// Gives a sub-buffer data of its own.
void detach(const Capture& current, const Attempt& attempt, std::size_t object) {
  Capture candidate = current;
  CapturedMemory& view = candidate.memory[object];
  if (view.kind != MemoryKind::sub_buffer) return;
  CapturedMemory own = candidate.memory[view.parent.value_or(0)];
  keep_bytes(own, {view.offset, view.offset + view.bytes});
  own.access = view.access;
  view = std::move(own);
  drop_unused_memory(candidate);
  attempt(std::move(candidate));
}

void crop_image(const Capture& current, const Attempt& attempt, std::size_t object) {
  for (const auto side :
       {&CapturedImage::layers, &CapturedImage::depth, &CapturedImage::height, &CapturedImage::width}) {
    for (bool smaller = true; smaller;) {
      Capture candidate = current;
      CapturedMemory& memory = candidate.memory[object];
      if (!memory.image || (*memory.image).*side < 2) break;
      CapturedImage& image = *memory.image;
      const std::uint64_t outer = side == &CapturedImage::width    ? image.height * image.depth * image.layers
                                  : side == &CapturedImage::height ? image.depth * image.layers
                                                                   : 1;
      const std::uint64_t stride = memory.bytes / outer;
      const std::uint64_t kept = stride / (image.*side) * (image.*side / 2);
      std::string data;
      for (std::uint64_t i = 0; i < outer; ++i) data.append(memory.input, i * stride, kept);
      image.*side /= 2;
      memory.bytes = data.size();
      memory.input = std::move(data);
      smaller = attempt(std::move(candidate));
    }
  }
}

void truncate_buffer(const Capture& current, const Attempt& attempt, std::size_t object) {
  const auto try_bytes = [&](std::uint64_t bytes) {
    Capture candidate = current;
    keep_bytes(candidate.memory[object], {0, bytes});
    return attempt(std::move(candidate));
  };
  const std::uint64_t least = least_bytes(current, object);
  if (current.memory[object].bytes <= least || try_bytes(least)) return;
  // It bisects the number of halvings.
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t bytes = 2 * least; bytes < current.memory[object].bytes; bytes *= 2) sizes.push_back(bytes);
  if (sizes.empty() || !try_bytes(sizes.back())) return;
  for (std::size_t low = 0, high = sizes.size() - 1; low < high;) {
    const std::size_t middle = (low + high) / 2;
    try_bytes(sizes[middle]) ? high = middle : low = middle + 1;
  }
}

}  // namespace

void drop_unused_memory(Capture& capture) {
  std::vector<CapturedMemory> kept;
  std::map<std::uint32_t, std::uint32_t> numbers;
  const std::function<std::uint32_t(std::uint32_t)> keep = [&](std::uint32_t object) {
    if (numbers.contains(object)) return numbers[object];
    CapturedMemory memory = std::move(capture.memory.at(object));
    if (memory.parent) memory.parent = keep(*memory.parent);
    kept.push_back(std::move(memory));
    return numbers[object] = static_cast<std::uint32_t>(kept.size() - 1);
  };
  for (CapturedArgument& argument : capture.arguments) {
    if (argument.kind == CapturedArgument::Kind::memory) argument.memory = keep(argument.memory);
  }
  capture.memory = std::move(kept);
}

void shrink_data(const Capture& current, const Attempt& attempt) {
  for (std::size_t i = 0; i < current.arguments.size(); ++i) {
    if (current.arguments[i].kind == CapturedArgument::Kind::memory)
      detach(current, attempt, current.arguments[i].memory);
  }
  if (!current.global_offset.empty()) {
    Capture candidate = current;
    candidate.global_offset.clear();
    attempt(std::move(candidate));
  }
  for (std::size_t dimension = current.global_size.size(); dimension-- > 0;) shrink_range(current, attempt, dimension);
  for (std::size_t i = 0; i < current.memory.size(); ++i) {
    if (!stands_alone(current, i)) continue;
    current.memory[i].image ? crop_image(current, attempt, i) : truncate_buffer(current, attempt, i);
  }
}

}  // namespace cldiag::replay
