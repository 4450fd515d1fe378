#include "replay/variations.hpp"

#include <cstring>
#include <random>

#include "cldiag/base/lists.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/instrument/tokens.hpp"

namespace cldiag::replay {
namespace {

using protocol::SourceLine;

constexpr std::array<std::pair<const char*, const char*>, 5> fast_math_options{
    {{"-cl-mad-enable", "compute a * b + c with less accuracy"},
     {"-cl-no-signed-zeros", "ignore the sign of a zero"},
     {"-cl-finite-math-only", "assume that no value is a NaN or an infinity"},
     {"-cl-unsafe-math-optimizations", "reorder arithmetic and use less accurate functions"},
     {"-cl-fast-relaxed-math",
      "reorder arithmetic, use less accurate functions and assume that all values are finite"}}};
constexpr const char* flush_option = "-cl-denorms-are-zero";

bool has_option(const Capture& capture, std::string_view option) {
  return contains(capture.program.link_options, option) ||
         std::ranges::any_of(capture.program.units,
                             [&](const CapturedUnit& unit) { return contains(unit.options, option); });
}

Capture without_option(Capture capture, std::string_view option) {
  capture.program.link_options = replaced(capture.program.link_options, option, "");
  for (CapturedUnit& unit : capture.program.units) unit.options = replaced(unit.options, option, "");
  return capture;
}

Capture with_preamble(Capture capture, const std::string& preamble) {
  for (CapturedUnit& unit : capture.program.units) unit.source = preamble + "#line 1\n" + unit.source;
  return capture;
}

/// Where the line begins; the size of the source if it has no such line.
std::size_t start_of_line(std::string_view source, int line) {
  std::size_t at = 0;
  for (; line > 1 && at < source.size(); --line) at = std::min(source.find('\n', at), source.size() - 1) + 1;
  return at;
}

/// Such a pragma may stand only at the start of a block. So one block begins at the line and another behind it, and
/// both end with the block around them, which keeps the line's declarations in scope.
Capture with_pragma_for_line(Capture capture, int line, std::string_view on, std::string_view off) {
  std::string& source = capture.program.units.front().source;
  const std::size_t begin = start_of_line(source, line);
  const std::size_t next = start_of_line(source, line + 1);
  const std::size_t length = instrument::closing_bracket("{" + capture::without_comments(source).substr(begin), 0) - 1;
  if (length >= source.size() - begin) return capture;
  const bool is_last = begin + length < next;
  source.insert(begin + length, is_last ? "}" : "}}");
  if (!is_last) source.insert(next, text("{{ _Pragma(\"{}\") ", off));
  source.insert(begin, text("{{ _Pragma(\"{}\") ", on));
  return capture;
}

/// A driver may define a built-in function as a macro.
std::string definition(const std::string& name, std::string_view rest) {
  return text("#undef {}\n#define {}{}\n", name, name, rest);
}

std::string precise_functions(std::string_view own_prefix) {
  std::string all;
  for (const char* prefix : {"native_", "half_"}) {
    const std::string start = text("{}{}", own_prefix, prefix);
    for (const char* name :
         {"cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"})
      all += definition(start + name, text(" {}", name));
    all += definition(start + "divide", "(a, b) ((a) / (b))") + definition(start + "recip", "(a) (1 / (a))");
  }
  for (const char* name : {"distance", "length", "normalize"})
    all += definition(text("{}fast_{}", own_prefix, name), text(" {}", name));
  return all;
}

Capture with_precise_line(Capture capture, int line) {
  std::string& source = capture.program.units.front().source;
  const std::size_t begin = start_of_line(source, line);
  const std::size_t length = start_of_line(source, line + 1) - begin;
  std::string changed = source.substr(begin, length);
  for (const char* prefix : {"native_", "half_", "fast_"})
    changed = replaced(changed, prefix, text("cldiag_{}", prefix));
  source.replace(begin, length, changed);
  return with_preamble(std::move(capture), precise_functions("cldiag_"));
}

Variation without_contraction(std::vector<SourceLine> lines) {
  return {"without contraction",
          "A compiler may fuse a product and a sum into one operation, which rounds only once.",
          "Put #pragma OPENCL FP_CONTRACT OFF at the top of the source, or write the expression so that its rounding "
          "does not matter.",
          [](Capture given) { return with_preamble(std::move(given), "#pragma OPENCL FP_CONTRACT OFF\n"); },
          std::move(lines),
          [](Capture given, int line) {
            return with_pragma_for_line(std::move(given), line, "OPENCL FP_CONTRACT OFF", "OPENCL FP_CONTRACT ON");
          }};
}

/// No pragma takes back what a fast-math option tells the code generator, so the option goes and one line gets the
/// freedom back. LLVM reorders only where the sign of a zero does not matter.
Capture reordering_only(Capture capture, std::string_view option, int line) {
  capture = without_option(std::move(capture), option);
  for (CapturedUnit& unit : capture.program.units) unit.options += " -cl-no-signed-zeros";
  if (line == 0) return capture;
  return with_pragma_for_line(std::move(capture), line, "clang fp reassociate(on)", "clang fp reassociate(off)");
}

Variation without_fast_math(const char* option, const char* freedom, std::vector<SourceLine> lines) {
  Variation variation{text("without {}", option), text("{} lets a compiler {}.", option, freedom),
                      text("Build this kernel without {}.", option),
                      [option](Capture given) { return without_option(std::move(given), option); }, std::move(lines)};
  variation.spares_line = contains(std::string_view(freedom), "reorder");
  if (variation.spares_line)
    variation.apply_to_line = [option](Capture given, int line) {
      return reordering_only(std::move(given), option, line);
    };
  return variation;
}

Variation with_other_denormals(const Capture& capture) {
  const bool flushes = has_option(capture, flush_option);
  return {text("{} {}", flushes ? "without" : "with", flush_option), "A device may flush denormal numbers to zero.",
          "Scale the data so that no value on the way is below 1.2e-38, or treat such values as zero in the kernel.",
          [flushes](Capture given) {
            if (flushes) return without_option(std::move(given), flush_option);
            for (CapturedUnit& unit : given.program.units) unit.options += text(" {}", flush_option);
            return given;
          }};
}

Variation all_together(const std::vector<Variation>& each) {
  Lines names;
  Lines freedoms;
  Lines cures;
  for (const Variation& one : each) {
    names.push_back(one.name);
    freedoms.push_back(one.freedom);
    cures.push_back(one.cure);
  }
  return {listed(names), join(freedoms, " "), join(cures, " "), [each](Capture given) {
            for (const Variation& one : each) given = one.apply(std::move(given));
            return given;
          }};
}

}  // namespace

std::string line_text(const CapturedProgram& program, const SourceLine& line) {
  const auto header = program.headers.find(line.file);
  if (program.units.empty() || (header == program.headers.end() && program.units.size() > 1)) return "";
  const std::string& source = header != program.headers.end() ? header->second : program.units.front().source;
  const std::size_t begin = start_of_line(source, line.line);
  return std::string(trim(source.substr(begin, start_of_line(source, line.line + 1) - begin)));
}

std::vector<Variation> variations_of(const Capture& capture, const protocol::KernelDescription& kernel) {
  const auto lines_of = [&](Hazard hazard) {
    const auto found = kernel.hazard_lines.find(hazard);
    return found != kernel.hazard_lines.end() ? found->second : std::vector<SourceLine>();
  };
  const bool rounds = kernel.hazards.contains(Hazard::rounding);
  std::vector<Variation> all;
  for (const auto& [option, freedom] : fast_math_options) {
    if (has_option(capture, option) && (rounds || kernel.hazards.contains(Hazard::fast_math)))
      all.push_back(without_fast_math(option, freedom, lines_of(rounds ? Hazard::rounding : Hazard::fast_math)));
  }
  if (kernel.hazards.contains(Hazard::native_function)) {
    all.push_back({"with precise functions", "The accuracy of a native_, half_ or fast_ function is up to the driver.",
                   "Call the function without that prefix.",
                   [](Capture given) { return with_preamble(std::move(given), precise_functions("")); },
                   lines_of(Hazard::native_function), with_precise_line});
  }
  if (kernel.hazards.contains(Hazard::contraction)) all.push_back(without_contraction(lines_of(Hazard::contraction)));
  if (rounds && contains(whole_source(capture.program), "mad")) {
    all.push_back({"with fma for mad", "The accuracy of mad is up to the driver.", "Call fma in place of mad.",
                   [](Capture given) { return with_preamble(std::move(given), definition("mad", " fma")); }});
  }
  if (all.size() > 1) all.push_back(all_together(all));
  if (rounds) all.push_back(with_other_denormals(capture));
  if (kernel.hazards.contains(Hazard::group_size)) {
    all.push_back({"in groups of 1",
                   "The launch leaves the size of its work-groups to the driver, and the kernel uses it.",
                   "Pass a local size to clEnqueueNDRangeKernel.",
                   [](Capture given) {
                     given.local_size.assign(given.global_size.size(), 1);
                     return given;
                   },
                   {kernel.hazards.at(Hazard::group_size)}});
  }
  return all;
}

std::optional<Capture> with_nudged_inputs(Capture capture) {
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a replay must repeat
  bool changed = false;
  for (CapturedMemory& object : capture.memory) {
    const capture::Element element = capture::element_of(object);
    if (element.kind != capture::Element::Kind::floating || element.size < sizeof(float)) continue;
    for (std::size_t at = 0; at + element.size <= object.input.size(); at += element.size) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &object.input[at], element.size);
      // Zeros, infinities and small whole numbers are exact, and a kernel may test for them.
      if ((bits & 0xFFF) == 0) continue;
      bits += random() % 4 < 2 ? 1 : -1;
      std::memcpy(&object.input[at], &bits, element.size);
      changed = true;
    }
  }
  return changed ? std::optional(std::move(capture)) : std::nullopt;
}

}  // namespace cldiag::replay
