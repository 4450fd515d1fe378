// Reads a capture's folder, which may be damaged or from someone else.
#include "capture/file_names.hpp"
#include "capture/manifest.hpp"
#include "cldiag/base/decoder.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/folder_files.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/os/host.hpp"

namespace cldiag::capture {
namespace {

class FolderReader : FolderFiles {
 public:
  using FolderFiles::FolderFiles;

  Capture read() {
    if (!has(manifest_file))
      throw Refusal(
          text("it has no {}, so it is not a capture, and no calls.txt, so it is not a recording. To make "
               "one: cldiag record DIR -- PROGRAM",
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

  void read_program(CapturedProgram& program) {
    if (program.units.empty()) {
      limits::binary.require(size_of(binary_file), binary_file);
      program.binary = file(binary_file);
      if (program.binary.empty()) throw Refusal(text("{} is empty", binary_file));
    }
    for (std::size_t i = 0; i < program.units.size(); ++i) program.units[i].source = source(unit_file(i));
    program.headers = headers(header_folder);
  }
};

}  // namespace

Capture load(const std::string& folder) try { return FolderReader(folder).read(); } catch (const Refusal& refusal) {
  throw Refusal(text("cannot read the capture {}: {}", folder, refusal.what()));
}

}  // namespace cldiag::capture
