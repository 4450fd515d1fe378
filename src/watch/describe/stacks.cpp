#include "watch/describe/stacks.hpp"

#include "cldiag/evidence/log_signs.hpp"
#include "cldiag/os/attachment.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/library.hpp"
#include "cldiag/os/symbols.hpp"

namespace cldiag {
namespace {

bool is_on_the_way(const protocol::Frame& frame) {
  return frame.module.empty() || os::is_opencl_loader(frame.module) || os::is_c_library(frame.module) ||
         os::is_attached_library(frame.module);
}

bool is_binding(const os::Symbol& symbol) {
  return os::is_system_header(symbol.file) || contains(symbol.file, "/CL/") || symbol.file.ends_with("cl.hpp") ||
         symbol.file.ends_with("cl2.hpp") || symbol.function.starts_with("cl::") || contains(symbol.function, " cl::");
}

std::vector<os::Symbol> symbols_of(const protocol::Frame& frame) {
  std::vector<os::Symbol> symbols = os::symbols_at(frame.module, frame.offset);
  if (symbols.empty()) symbols.emplace_back();
  return symbols;
}

std::string frame_text(const protocol::Frame& frame, const os::Symbol& symbol) {
  const std::string where = symbol.line > 0        ? text("{}:{}", os::file_name(symbol.file), symbol.line)
                            : is_null_code(frame)  ? "a call through a NULL pointer"
                            : frame.module.empty() ? "code that was made at run time"
                                                   : text("{}+0x{:x}", os::file_name(frame.module), frame.offset);
  return symbol.function.empty() ? where : text("{} ({})", symbol.function, where);
}

}  // namespace

bool is_null_code(const protocol::Frame& frame) { return frame.module.empty() && frame.offset < null_page_end; }

Lines program_frames(const protocol::Stack& stack, std::size_t most) {
  Lines own;
  Lines bindings;
  for (const protocol::Frame& frame : stack) {
    // Only start-up code lies below main, and it may have no names.
    if (own.size() >= most || (!own.empty() && own.back().starts_with("main ("))) break;
    for (const os::Symbol& symbol : is_on_the_way(frame) ? std::vector<os::Symbol>() : symbols_of(frame)) {
      if (!os::is_start_up(symbol.function)) (is_binding(symbol) ? bindings : own).push_back(frame_text(frame, symbol));
    }
  }
  Lines& frames = own.empty() ? bindings : own;
  frames.resize(std::min(frames.size(), most));
  return frames;
}

std::string site_of(const protocol::Stack& stack) { return join(program_frames(stack, 1), ""); }

Lines all_frames(const protocol::Stack& stack) {
  Lines frames;
  for (const protocol::Frame& frame : stack) {
    for (const os::Symbol& symbol :
         os::is_attached_library(frame.module) ? std::vector<os::Symbol>() : symbols_of(frame))
      frames.push_back(frame_text(frame, symbol));
  }
  return frames;
}

}  // namespace cldiag
