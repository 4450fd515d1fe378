#include "instrument/service/memory.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/file_times.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/codec.hpp"
#include "instrument/frontend/build_options.hpp"
#include "instrument/frontend/cache.hpp"

namespace cldiag::instrument {
namespace {

std::string unit_key(const protocol::PrepareRequest& request, const SourceUnit& unit) {
  const bool includes = contains(unit.source, "include") || contains(unit.options, "include");
  // A binary's included files must also be older than its build.
  Lines parts{request.is_foreign ? "foreign unit" : "unit",
              request.device,
              request.module_standard,
              includes ? request.program.folder : "",
              includes && request.program.remembered ? text("{}", request.program.built_at) : "",
              unit.options,
              unit.source};
  for (const auto& [name, content] : unit.headers) parts.push_back(name + "\n" + content);
  return protocol::encode(parts);
}

std::string hash_text(const std::string& content) { return text("{:x}", std::hash<std::string>()(content)); }

std::string hash_of_file(const std::string& path) {
  const std::optional<std::string> content = os::read_file(path, protocol::largest_message);
  return content ? hash_text(*content) : "";
}

std::string kernel_key(const protocol::InstrumentRequest& request) {
  // A form that had to do without some arguments is slower than need be for a launch that gives them.
  std::string given;
  for (const Argument& argument : request.launch.arguments)
    given += protocol::deciding_value(argument).empty() ? '-' : '+';
  return text("kernel {} {} {} {} {} {} {} {} {} {} {} {}", given, uses_proofs(), join(request.program.units, " "),
              request.launch.kernel, request.specialise, request.selected, request.address_bits, request.local_bytes,
              text("{:d}{:d}{:d}{:d}{:d}", request.checks.bounds, request.checks.races, request.checks.uninitialised,
                   request.checks.integers, request.checks.reals),
              request.wants_work, request.in_parts, request.sub_group_size);
}

std::string launch_key(const protocol::InstrumentRequest& request, const std::set<int>& deciding_arguments) {
  return request.specialise ? protocol::proof_signature(request.launch, deciding_arguments) : "";
}

std::string made_by(const std::string& program) {
  const std::string path = os::real_path(program);
  return text("{} {}\n", path, os::changed_at(path).value_or(0));
}

}  // namespace

Store::Store(const std::string& clang) : makers_(made_by(os::executable_path()) + made_by(clang)) {}

const Lines& Store::keep(const std::string& key, Lines value) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  if (bytes_ > most_bytes) std::tie(kept_, bytes_) = std::pair(decltype(kept_)(), 0);
  bytes_ += key.size();
  for (const std::string& part : value) bytes_ += part.size();
  return kept_[key] = std::move(value);
}

const Lines& Store::find(const std::string& key) {
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  return keep(key, protocol::decode<Lines>(load_cached(makers_ + key).value_or("")).value_or(Lines()));
}

void Store::put(const std::string& key, Lines value) {
  store_cached(makers_ + key, protocol::encode(keep(key, std::move(value))));
}

// Its entry is the text, the list of its bases, and then the path and the hash of each file that was read or could take
// the place of one. A basis is its options, its names and their digest.
std::variant<protocol::MacroQuestion, std::string> find_prepared(Store& store, const protocol::PrepareRequest& request,
                                                                 const SourceUnit& unit) {
  const Lines& entry = store.find(unit_key(request, unit));
  if (entry.size() < 2) return "";
  for (std::size_t i = 2; i + 1 < entry.size(); i += 2) {
    if (hash_of_file(entry[i]) != entry[i + 1]) return "";
  }
  // A setting that cldiag does not see can change the driver's macros, so each run asks again.
  const Lines bases = protocol::decode<Lines>(entry[1]).value_or(Lines());
  for (std::size_t i = 0; i + 2 < bases.size(); i += 3) {
    const DeviceMacros macros(request.device, bases[i]);
    const Lines listed = words(bases[i + 1]);
    const Names names{{listed.begin(), listed.end()}};
    if (std::optional<protocol::MacroQuestion> question = macros.question_about(names)) return *question;
    if (macros.digest(names) != bases[i + 2]) return "";
  }
  return entry.front();
}

void add_prepared(Store& store, const protocol::PrepareRequest& request, const SourceUnit& unit,
                  const Preprocessed& made) {
  const SourceText& expanded = made.source;
  Lines folders = parse_build_options(unit.options, request.program.folder).include_folders;
  folders.push_back(request.program.folder);
  for (const SourceText::File& file : expanded.files) {
    if (contains(file.content, "__has_include")) return;
    if (os::is_absolute(file.name)) add_once(folders, file.name.substr(0, file.name.rfind('/')));
  }
  std::map<std::string, std::string> files;
  for (const SourceText::File& file : expanded.files) {
    if (!os::is_absolute(file.name)) continue;
    files[file.name] = hash_text(file.content);
    for (const std::string& found_in : folders) {
      for (const std::string& other : file.name.starts_with(found_in + "/") ? folders : Lines{}) {
        const std::string rival = other + file.name.substr(found_in.size());
        if (!files.contains(rival)) files[rival] = hash_of_file(rival);
      }
    }
  }
  Lines bases;
  for (const auto& [options, names] : made.bases) {
    Lines listed(names.all.begin(), names.all.end());
    listed.insert(listed.end(), names.passed.begin(), names.passed.end());
    append(bases, {options, join(listed, " "), DeviceMacros(request.device, options).digest(names)});
  }
  Lines entry{protocol::encode(expanded), protocol::encode(bases)};
  for (const auto& [path, hash] : files) append(entry, {path, hash});
  store.put(unit_key(request, unit), std::move(entry));
}

// A kernel's entry lists the sets of arguments that its forms rest on. Each form has an entry of its own.
std::optional<protocol::Instrumented> find_rewritten(Store& store, const protocol::InstrumentRequest& request) {
  const std::string kernel = kernel_key(request);
  for (const std::string& list : Lines(store.find(kernel))) {
    std::set<int> deciding;
    for (const std::string& index : words(list)) deciding.insert(static_cast<int>(leading_integer(index).value_or(0)));
    const Lines& form = store.find(text("{} {}\n{}", kernel, list, launch_key(request, deciding)));
    std::optional<protocol::Reply> reply =
        form.empty() ? std::nullopt : protocol::decode<protocol::Reply>(form.front());
    if (auto* result = reply ? std::get_if<protocol::Instrumented>(&*reply) : nullptr) return std::move(*result);
  }
  return std::nullopt;
}

void add_rewritten(Store& store, const protocol::InstrumentRequest& request, const protocol::Instrumented& result) {
  const std::string kernel = kernel_key(request);
  std::string list;
  for (const int index : result.deciding_arguments) list += text("{} ", index);
  store.put(text("{} {}\n{}", kernel, list, launch_key(request, result.deciding_arguments)),
            {protocol::encode(protocol::Reply(result))});
  Lines lists = store.find(kernel);
  if (is_among(list, lists)) return;
  lists.push_back(list);
  store.put(kernel, std::move(lists));
}

bool uses_proofs() { return !os::environment("CLDIAG_NO_PROOFS"); }

}  // namespace cldiag::instrument
