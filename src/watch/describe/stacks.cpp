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

bool is_binding(const protocol::Frame& frame, const os::Symbol& symbol) {
  if (frame.line > 0)
    return contains_any(frame.module, {"/site-packages/", "/dist-packages/", "/lib/python"}) ||
           frame.module.starts_with("<frozen") || frame.module.starts_with("<pyopencl") ||
           frame.module.starts_with("<generated");
  const auto is_in = [&](std::string_view scope) {
    return symbol.function.starts_with(scope) ||
           contains(symbol.function.substr(0, symbol.function.find('<')), text(" {}", scope));
  };
  const auto is_library = [&](std::string_view name) { return os::file_name(frame.module).starts_with(name); };
  return os::is_system_header(symbol.file) ||
         contains_any(symbol.file, {"/CL/", "/boost/compute/", "/include/sycl/", "/opencv2/"}) ||
         symbol.file.ends_with("cl.hpp") || symbol.file.ends_with("cl2.hpp") ||
         std::ranges::any_of(
             std::array{"cl::", "boost::compute::", "cv::", "sycl::", "viennacl::", "vex::", "clblast::"}, is_in) ||
         std::ranges::any_of(std::array{"libopencv_", "libsycl", "libur_", "libpi_", "libclblast", "libclFFT"},
                             is_library);
}

std::vector<os::Symbol> symbols_of(const protocol::Frame& frame) {
  if (frame.line > 0) return {{frame.function, frame.module, frame.line}};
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
  const bool in_script = !stack.empty() && stack.back().line > 0;
  for (const protocol::Frame& frame : stack) {
    // Only start-up code lies below main, and it may have no names.
    if (own.size() >= most || (!own.empty() && own.back().starts_with("main ("))) break;
    // Below a script lie its interpreter and its extension modules.
    const bool is_passed = is_on_the_way(frame) || (in_script && frame.line == 0);
    for (const os::Symbol& symbol : is_passed ? std::vector<os::Symbol>() : symbols_of(frame)) {
      if (!os::is_start_up(symbol.function))
        (is_binding(frame, symbol) ? bindings : own).push_back(frame_text(frame, symbol));
    }
  }
  Lines& frames = own.empty() ? bindings : own;
  frames.resize(std::min(frames.size(), most));
  return frames;
}

Lines calling_frames(const protocol::Stack& stack) {
  protocol::Stack calling = stack;
  std::erase_if(calling, is_on_the_way);
  return all_frames(calling);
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
