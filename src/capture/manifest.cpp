#include "cldiag/capture/manifest.hpp"

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/json_reading.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/limits.hpp"

namespace cldiag {

void fields(auto& v, Interval& x) {
  v.always("begin", x.begin);
  v.always("end", x.end);
}

void fields(auto& v, CapturedUnit& x) { v.always("options", x.options); }

void fields(auto& v, CapturedProgram& x) {
  v.always("units", x.units);
  v("linked", x.linked);
  v("link_options", x.link_options);
  v("gaps", x.gaps);
}

void fields(auto& v, CapturedImage& x) {
  v.always("type", x.type);
  v.always("channel_order", x.channel_order);
  v.always("channel_type", x.channel_type);
  v.always("width", x.width);
  v.always("height", x.height);
  v.always("depth", x.depth);
  v.always("layers", x.layers);
  v("row_pitch", x.row_pitch);
}

void fields(auto& v, CapturedMemory& x) {
  v.always("kind", x.kind);
  v.always("bytes", x.bytes);
  v.always("access", x.access);
  v("parent", x.parent);
  v("offset", x.offset);
  v("image", x.image);
  v("fine_grained", x.fine_grained);
  v("unwritten", x.unwritten);
  v("element", x.element);
}

void fields(auto& v, CapturedSampler& x) {
  v.always("normalised", x.normalised);
  v.always("addressing", x.addressing);
  v.always("filter", x.filter);
}

void fields(auto& v, CapturedArgument& x) {
  v("name", x.name);
  v("type", x.type);
  v.always("kind", x.kind);
  v("value", x.value);
  if (x.kind == CapturedArgument::Kind::memory) v.always("memory", x.memory);
  v("offset", x.offset);
  v("bytes", x.bytes);
  v("sampler", x.sampler);
}

void fields(auto& v, CaptureOrigin& x) {
  v.always("platform", x.platform);
  v.always("device", x.device);
  v.always("driver", x.driver);
  v("launch", x.launch);
  v("symptom", x.symptom);
  v("cause", x.cause);
}

void fields(auto& v, Capture& x) {
  v.always("origin", x.origin);
  v.always("program", x.program);
  v("kernel", x.kernel);
  v("global_offset", x.global_offset);
  v("global_size", x.global_size);
  v("local_size", x.local_size);
  v("arguments", x.arguments);
  v("memory", x.memory);
}

namespace capture {
namespace {

constexpr const char* version_key = "cldiag_capture";

std::string from_hexadecimal(const std::string& digits, const std::string& path) {
  json::require(digits.size() % 2 == 0 && digits.find_first_not_of("0123456789abcdefABCDEF") == npos, path,
                "pairs of hexadecimal digits");
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(leading_integer(digits.substr(at, 2), 16).value_or(0));
  return bytes;
}

/// It keeps none of the document, whose tree would take many times the size of its text.
void require_few_parts(std::string_view source) {
  std::uint64_t count = 0;
  const auto note = [&](int /*depth*/, json::Json::parse_event_t event, json::Json& /*parsed*/) {
    using Event = json::Json::parse_event_t;
    if (event == Event::object_start || event == Event::array_start) limits::manifest_parts.require(++count, "it");
    return event == Event::object_start || event == Event::array_start || event == Event::key;
  };
  [[maybe_unused]] const json::Json nothing = json::Json::parse(source, note, false);
}

void check_image(const CapturedMemory& object, const CapturedImage& image, const std::string& path) {
  const auto pixel = static_cast<double>(pixel_bytes({image.channel_order, image.channel_type}));
  json::require(pixel > 0 && image.type >= CL_MEM_OBJECT_IMAGE2D && image.type <= CL_MEM_OBJECT_IMAGE1D_BUFFER,
                path + ".image", "of a type and a format that OpenCL defines");
  const double row = pixel * static_cast<double>(image.width);
  const double rows =
      static_cast<double>(image.height) * static_cast<double>(image.depth) * static_cast<double>(image.layers);
  json::require(std::max(row, static_cast<double>(image.row_pitch)) * rows == static_cast<double>(object.bytes) &&
                    (object.parent || image.row_pitch == 0),
                path + ".bytes", "the size of the image");
}

void check_memory(const Capture& capture, std::size_t index) {
  const CapturedMemory& object = capture.memory[index];
  const std::string path = text(".memory[{}]", index);
  json::require(object.bytes > 0 && object.bytes < std::uint64_t{1} << 48, path + ".bytes", "a possible size");
  json::require(object.image.has_value() == (object.kind == MemoryKind::image), path + ".image",
                "given for images only");
  json::require(object.element.empty() || element_named(object.element), path + ".element", "a scalar or vector type");
  if (object.image) check_image(object, *object.image, path);
  for (const Interval& range : object.unwritten)
    json::require(range.begin < range.end && range.end <= object.bytes, path + ".unwritten", "inside the object");
  if (!object.parent && object.kind != MemoryKind::sub_buffer) return;
  const CapturedMemory* parent = object.parent && *object.parent < index ? &capture.memory[*object.parent] : nullptr;
  json::require(parent != nullptr &&
                    (object.kind == MemoryKind::sub_buffer ? parent->kind == MemoryKind::buffer
                                                           : object.image && (parent->kind == MemoryKind::buffer ||
                                                                              parent->kind == MemoryKind::sub_buffer)),
                path + ".parent", "an earlier buffer");
  json::require(parent != nullptr && object.offset <= parent->bytes && object.bytes <= parent->bytes - object.offset,
                path, "inside its parent");
}

void check_launch(Capture& capture) {
  const std::size_t dimensions = capture.global_size.size();
  json::require(
      std::all_of(capture.kernel.begin(), capture.kernel.end(),
                  [](char c) { return in_identifier(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80; }),
      ".kernel", "the name of a kernel");
  json::require(capture.kernel.empty() || (dimensions >= 1 && dimensions <= 3), ".global_size", "1 to 3 numbers");
  for (const std::vector<std::uint64_t>* sizes : {&capture.global_offset, &capture.local_size}) {
    json::require(sizes->empty() || sizes->size() == dimensions, ".global_size",
                  "as long as global_offset and local_size");
  }
  json::require(capture.program.linked || capture.program.units.size() <= 1, ".program.linked", "true");
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    check_memory(capture, i);
    IntervalSet ascending;
    for (const Interval& range : capture.memory[i].unwritten) ascending.add(range);
    capture.memory[i].unwritten = ascending.all();
  }
  for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
    using Kind = CapturedArgument::Kind;
    CapturedArgument& argument = capture.arguments[i];
    const std::string path = text(".arguments[{}]", i);
    argument.value = from_hexadecimal(argument.value, path + ".value");
    json::require(argument.kind != Kind::value || !argument.value.empty(), path + ".value", "present");
    json::require(argument.kind != Kind::sampler || argument.sampler, path + ".sampler", "present");
    json::require(argument.kind != Kind::memory || (argument.memory < capture.memory.size() &&
                                                    argument.offset < capture.memory[argument.memory].bytes),
                  path, "in one of the memory objects");
  }
}

}  // namespace

Capture from_manifest(std::string_view source) {
  limits::manifest.require(source.size(), "it");
  require_few_parts(source);
  const json::Json document = json::parse(source);
  if (!document.is_object() || !document.contains(version_key))
    throw Refusal("it is not the manifest of a cldiag capture");
  int version = 0;
  json::decode(document[version_key], version, text(".{}", version_key));
  if (version != 1) throw Refusal(text("it has version {}, which no cldiag has written", version));
  Capture capture;
  json::decode(document, capture, "");
  check_launch(capture);
  return capture;
}

Capture read_format_1(FolderFiles& files) {
  limits::manifest.require(files.size_of(manifest_file), manifest_file);
  Capture capture;
  try {
    capture = from_manifest(decode_text(files.file(manifest_file)));
  } catch (const Refusal& refusal) {
    throw Refusal(text("in {}, {}", manifest_file, refusal.what()));
  }
  require_within_limits(capture);
  CapturedProgram& program = capture.program;
  if (program.units.empty()) program.binary = files.binary(binary_file);
  for (std::size_t i = 0; i < program.units.size(); ++i) program.units[i].source = files.source(unit_file(i));
  program.headers = files.headers(header_folder);
  return capture;
}

}  // namespace capture
}  // namespace cldiag
