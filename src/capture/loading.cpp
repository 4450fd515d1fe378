// Reads a capture's folder, which may be damaged or from someone else.
#include "capture/file_names.hpp"
#include "capture/manifest.hpp"
#include "cldiag/base/decoder.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"

namespace cldiag::capture {
namespace {

class FolderReader {
 public:
  explicit FolderReader(const std::string& folder) : top_(os::real_path(folder)), folder_(current_folder(top_)) {}

  Capture read() {
    if (!os::is_folder(folder_)) throw Refusal(os::exists(folder_) ? "it is not a folder" : "there is no such folder");
    if (!has(manifest_file))
      throw Refusal(text("it has no {}, so it is not a capture. To make one: cldiag watch --capture DIR -- PROGRAM",
                         manifest_file));
    limits::manifest.require(size_of(manifest_file), manifest_file);
    Capture capture = manifest(file(manifest_file));
    require_within_limits(capture);
    read_program(capture.program);
    read_data(capture.memory);
    return capture;
  }

 private:
  static Capture manifest(const std::string& bytes) try {
    return from_manifest(decode_text(bytes));
  } catch (const Refusal& refusal) {
    throw Refusal(text("in {}, {}", manifest_file, refusal.what()));
  }

  std::string path_of(const std::string& name) const { return folder_ + "/" + name; }
  bool has(const std::string& name) const { return os::exists(path_of(name)); }

  std::uint64_t size_of(const std::string& name) const {
    const std::string path = path_of(name);
    if (!os::is_inside(path, top_)) throw Refusal(text("{} is a link that leads outside the folder", name));
    if (!os::is_file(path)) throw Refusal(text("{} is {}", name, os::exists(path) ? "not a regular file" : "missing"));
    return os::file_size(path);
  }

  std::string file(const std::string& name) const {
    std::string content(size_of(name), '\0');
    const os::File opened = os::open_file(path_of(name), "rb");
    if (!opened || std::fread(content.data(), 1, content.size(), opened.get()) != content.size())
      throw Refusal(text("{} cannot be read: {}", name, os::errno_text()));
    return content;
  }

  /// It reads nothing until all sizes have been found right.
  void read_data(std::vector<CapturedMemory>& memory) const {
    std::vector<std::pair<std::string, std::string*>> files;
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < memory.size(); ++i) {
      CapturedMemory& object = memory[i];
      for (const auto& [role, data] : {std::pair("input", &object.input), std::pair("output", &object.output),
                                       std::pair("expected", &object.expected)}) {
        const std::string name = data_file(role, i);
        if (object.parent || (data != &object.input && !has(name))) continue;
        if (const std::uint64_t size = size_of(name); size != object.bytes)
          throw Refusal(text("{} is {}: it should have {}", name, size < object.bytes ? "cut short" : "too long",
                             counted(object.bytes, "byte")));
        files.emplace_back(name, data);
        bytes += object.bytes;
      }
    }
    require_memory(bytes);
    for (const auto& [name, data] : files) *data = file(name);
  }

  /// Linux would grant the memory, and kill some process once it is used.
  static void require_memory(std::uint64_t bytes) {
    const double available = os::available_memory();
    if (available > 0 && static_cast<double>(bytes) > available)
      throw Refusal(text("its data takes {} of memory, and only {} are free", bytes_text(static_cast<double>(bytes)),
                         bytes_text(available)));
  }

  /// A source keeps its bytes, since its string literals do; only a byte-order mark says that it has to be decoded.
  std::string source(const std::string& name) {
    limits::source.require(source_bytes_ += size_of(name), text("with {}, its source", name));
    std::string bytes = file(name);
    // A further mark would go only when a child loads its copy, whose text would then not be the one that was checked.
    if (bytes.starts_with(utf8_mark) || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
      bytes = replaced(decode_text(bytes), utf8_mark, "");
    return without_marker_flags(std::move(bytes));
  }

  void read_program(CapturedProgram& program) {
    if (program.units.empty()) {
      limits::binary.require(size_of(binary_file), binary_file);
      program.binary = file(binary_file);
      if (program.binary.empty()) throw Refusal(text("{} is empty", binary_file));
    }
    for (std::size_t i = 0; i < program.units.size(); ++i) program.units[i].source = source(unit_file(i));
    for (const std::string& path : os::list_folder(path_of(header_folder))) {
      const std::string name = os::file_name(path);
      if (!is_plain_name(name) || name.starts_with("._")) continue;
      limits::headers.require(program.headers.size() + 1, "it");
      program.headers[name] = source(text("{}/{}", header_folder, name));
    }
  }

  static constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

  std::string top_;
  std::string folder_;
  std::uint64_t source_bytes_ = 0;
};

}  // namespace

Capture load(const std::string& folder) try { return FolderReader(folder).read(); } catch (const Refusal& refusal) {
  throw Refusal(text("cannot read the capture {}: {}", folder, refusal.what()));
}

}  // namespace cldiag::capture
