#include "instrument/service/memory.hpp"

#include "cldiag/os/files.hpp"
#include "cldiag/protocol/channel.hpp"
#include "instrument/frontend/build_options.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::size_t most_units = 4096;
constexpr std::size_t most_rewritten_bytes = std::size_t{64} << 20;

std::size_t unit_key(const protocol::PrepareRequest& request, const SourceUnit& unit) {
  const bool includes = contains(unit.source, "include") || contains(unit.options, "include");
  // A binary's included files must also be older than its build.
  Lines parts{request.device, includes ? request.program.folder : "",
              includes && request.program.remembered ? text("{}", request.program.built_at) : "", unit.options,
              unit.source};
  for (const auto& [name, content] : unit.headers) parts.push_back(name + "\n" + content);
  return std::hash<std::string>()(join(parts, "\n"));
}

std::size_t hash_of_file(const std::string& path) {
  const std::optional<std::string> content = os::read_file(path, protocol::largest_message);
  return content ? std::hash<std::string>()(*content) : 0;
}

std::string kernel_key(const protocol::InstrumentRequest& request) {
  return text("{} {} {} {} {} {} {} {} {} {}", join(request.program.units, " "), request.launch.kernel,
              request.specialise, request.selected, request.address_bits, request.local_bytes,
              text("{:d}{:d}{:d}{:d}", request.checks.races, request.checks.uninitialised, request.checks.integers,
                   request.checks.reals),
              request.wants_work, request.in_parts, request.sub_group_size);
}

std::string launch_key(const protocol::InstrumentRequest& request, const protocol::Instrumented& result) {
  return request.specialise ? protocol::proof_signature(request.launch, result.deciding_arguments) : "";
}

}  // namespace

std::optional<std::string> PreparedUnits::find(const protocol::PrepareRequest& request, const SourceUnit& unit) const {
  const auto known = entries_.find(unit_key(request, unit));
  const auto is_unchanged = [](const auto& file) { return hash_of_file(file.first) == file.second; };
  if (known == entries_.end() || !std::all_of(known->second.files.begin(), known->second.files.end(), is_unchanged))
    return std::nullopt;
  return known->second.name;
}

void PreparedUnits::add(const protocol::PrepareRequest& request, const SourceUnit& unit, const SourceText& expanded,
                        const std::string& name) {
  Lines folders = parse_build_options(unit.options, request.program.folder).include_folders;
  folders.push_back(request.program.folder);
  for (const SourceText::File& file : expanded.files) {
    if (contains(file.content, "__has_include")) return;
    if (os::is_absolute(file.name)) add_once(folders, file.name.substr(0, file.name.rfind('/')));
  }
  Entry entry{name};
  for (const SourceText::File& file : expanded.files) {
    if (!os::is_absolute(file.name)) continue;
    entry.files[file.name] = std::hash<std::string>()(file.content);
    for (const std::string& found_in : folders) {
      for (const std::string& other : file.name.starts_with(found_in + "/") ? folders : Lines{}) {
        const std::string rival = other + file.name.substr(found_in.size());
        if (!entry.files.contains(rival)) entry.files[rival] = hash_of_file(rival);
      }
    }
  }
  if (entries_.size() >= most_units) entries_.clear();
  entries_[unit_key(request, unit)] = std::move(entry);
}

std::optional<protocol::Instrumented> RewrittenKernels::find(const protocol::InstrumentRequest& request) const {
  for (auto [entry, end] = entries_.equal_range(kernel_key(request)); entry != end; ++entry) {
    if (entry->second.signature == launch_key(request, entry->second.result)) return entry->second.result;
  }
  return std::nullopt;
}

void RewrittenKernels::add(const protocol::InstrumentRequest& request, const protocol::Instrumented& result) {
  if (bytes_ > most_rewritten_bytes) *this = {};
  bytes_ += 4096 + 256 * result.sites.size();
  for (const SourceUnit& unit : result.units) bytes_ += unit.source.size();
  entries_.emplace(kernel_key(request), Entry{launch_key(request, result), result});
}

}  // namespace cldiag::instrument
