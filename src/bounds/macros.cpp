#include "macros.hpp"

#include <cctype>

#include "cache.hpp"
#include "cldiag/base/embedded.hpp"
#include "cldiag/base/lists.hpp"

namespace cldiag::bounds {
namespace {

// No macro tells this reliably: PoCL compiles OpenCL C 2.0 without the generic address space. The question's
// kernel finds it out, and answers as if this one were defined.
constexpr const char* generic_feature = "CLDIAG_GENERIC_SPACE";

/// The preprocessor's own, which cannot be redefined.
bool is_built_in(std::string_view name) {
  return name.starts_with("__has_") || name.starts_with("__is_") || name.starts_with("__builtin") ||
         is_among(name, {"defined", "__FILE__", "__LINE__", "__DATE__", "__TIME__", "__COUNTER__", "__VA_ARGS__",
                         "__VA_OPT__", "__func__", "_Pragma", "__attribute__"});
}

/// Anything else is left for the device's compiler to expand.
bool is_integer(std::string_view value) {
  return identifiers(value).empty() && value.find_first_of(".\"") == std::string_view::npos;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> identifiers(std::string_view line) {
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t start = at;
    while (at < line.size() && in_identifier(line[at])) ++at;
    if (at > start && std::isdigit(static_cast<unsigned char>(line[start])) == 0) found.emplace_back(start, at - start);
  }
  return found;
}

void add_deciding_names(std::string_view source, Names& names) {
  names.insert({"__OPENCL_C_VERSION__", "__OPENCL_VERSION__", generic_feature});
  for (const std::string& line : split(replaced(replaced(std::string(source), "\\\r\n", ""), "\\\n", ""), '\n')) {
    if (!trim(line).starts_with('#')) continue;
    const std::string_view directive = std::string_view(line).substr(0, line.find("//"));
    const auto found = identifiers(directive);
    const auto name = [&](std::size_t i) { return directive.substr(found[i].first, found[i].second); };
    const bool condition = !found.empty() && (name(0).starts_with("if") || name(0).starts_with("elif"));
    for (std::size_t i = 1; i < found.size() && (condition || name(0) == "define"); ++i) {
      // A condition may reach a predefined name through one of the program's own macros.
      const bool looks_predefined = (name(i).starts_with("__") && name(i).ends_with("__")) ||
                                    name(i).starts_with("CL_") || name(i).starts_with("cl_") ||
                                    name(i).ends_with("_MAX") || name(i).ends_with("_MIN") || name(i) == "CHAR_BIT";
      if ((condition || (i > 1 && looks_predefined)) && !is_built_in(name(i))) names.emplace(name(i));
    }
  }
}

DeviceMacros::DeviceMacros(std::string key) : key_("macros\n" + std::move(key)) {
  for (const auto& [name, value] : load_cached(key_))
    values_[name] = value.empty() ? std::nullopt : std::optional(value.substr(1));
}

Names DeviceMacros::unknown_among(const Names& names) const {
  Names unknown = names;
  std::erase_if(unknown, [&](const std::string& name) { return values_.contains(name); });
  return unknown;
}

void DeviceMacros::learn(const Lines& asked, std::string_view answer) {
  const std::string lines = text("\n{}", answer);
  for (const std::string& name : asked) {
    const std::string label = text("\n{}=", name);
    values_[name] = contains(lines, label) ? std::optional<std::string>(between(lines, label, "\n")) : std::nullopt;
  }
  channel::Message saved;
  for (const auto& [name, value] : values_) saved.emplace_back(name, value ? "=" + *value : "");
  store_cached(key_, saved);
}

Lines DeviceMacros::definitions(const Names& names) const {
  Lines options;
  for (const std::string& name : names) {
    options.push_back("-U" + name);
    const auto found = values_.find(name);
    if (found != values_.end() && found->second)
      options.push_back(text("-D{}={}", name, is_integer(*found->second) ? *found->second : name));
  }
  return options;
}

int DeviceMacros::version() const {
  // The macro came with OpenCL C 1.2.
  return static_cast<int>(leading_integer(values_.at("__OPENCL_C_VERSION__").value_or("")).value_or(110));
}

bool DeviceMacros::has_generic_space() const { return values_.at(generic_feature).has_value(); }

Lines DeviceMacros::language() const {
  // Drivers take `static` and the like in older versions too, and 1.2 reads all of those.
  if (version() < 200) return {"-cl-std=CL1.2"};
  if (has_generic_space()) return {version() >= 300 ? "-cl-std=CL3.0" : "-cl-std=CL2.0"};
  return {"-cl-std=CL3.0", "-Xclang",
          "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"};
}

std::size_t answer_bytes(const Names& names) { return 512 * names.size(); }

std::string question_for(const Names& names) {
  std::string lines = text("\"{}=1\\n\"\n", generic_feature);
  for (const std::string& name : names) lines += text("#ifdef {0}\n\"{0}=\" CLDIAG_VALUE({0}) \"\\n\"\n#endif\n", name);
  const std::string kernel =
      replaced(std::string(embedded_file("kernels/macros.cl")), "CLDIAG_ROOM", text("{}", answer_bytes(names)));
  return replaced(kernel, "CLDIAG_LINES", lines);
}

}  // namespace cldiag::bounds
