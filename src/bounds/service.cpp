#include "cldiag/bounds/service.hpp"

#include "build_options.hpp"
#include "cache.hpp"
#include "clang.hpp"
#include "cldiag/base/clock.hpp"
#include "cldiag/base/embedded.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/version.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "macros.hpp"
#include "tree_reader.hpp"
#include "unit.hpp"

namespace cldiag {
namespace {

using namespace bounds;
using channel::Message;
using channel::value_of;

Message to_message(const RewrittenUnit& unit) {
  Message message{{"source", unit.source}};
  for (const std::string& kernel : unit.kernels) message.emplace_back("kernel", kernel);
  for (const std::string& gap : unit.legend.gaps) message.emplace_back("gap", gap);
  for (const AccessSite& site : unit.legend.sites)
    message.emplace_back("site", text("{}\n{:d}\n{}\n{}", site.line, site.write, site.source, site.file));
  for (const Thing& thing : unit.legend.things)
    message.emplace_back("thing", text("{}\n{}\n{}\n", thing.argument.value_or(-1), thing.space, thing.name));
  return message;
}

void add_to_legend(const Message& unit, Legend& legend) {
  for (const auto& [name, value] : unit) {
    if (name == "gap") add_once(legend.gaps, value);
    const Lines parts = name == "site" || name == "thing" ? split(value, '\n') : Lines{};
    if (parts.size() < 4) continue;
    const auto number = static_cast<int>(leading_integer(parts[0]).value_or(0));
    if (name == "site") legend.sites.push_back({parts[3], number, parts[2], parts[1] == "1"});
    if (name == "thing")
      legend.things.push_back({parts[2], number >= 0 ? std::optional(number) : std::nullopt, parts[1]});
  }
}

/// Cached by all that went into it, included files too.
Message rewrite(const std::string& clang, const Preprocessed& source, const Lines& language, bool linked,
                const std::string& folder) {
  std::string key =
      text("{} {}\n{}\n{} {}\n{}", version(), std::hash<std::string_view>()(embedded_file("kernels/bounds.cl")), clang,
           join(language, " "), linked, source.text);
  for (const Preprocessed::File& file : source.files) key += file.name + "\n" + file.content;
  if (Message cached = load_cached(key); !cached.empty()) return cached;
  const std::string path = folder + "/cldiag-expanded.cl";
  write_work_file(path, source.text);
  Lines arguments{"-fsyntax-only", "-Xclang", "-ast-dump=json", path};
  append(arguments, language);
  Message made =
      to_message(rewrite_unit(source, read_syntax_tree(run_clang(clang, arguments, true), path, source.text), linked));
  store_cached(key, made);
  return made;
}

Message question(const Names& names, const std::string& options) {
  return {{"question", question_for(names)},
          {"asked", join({names.begin(), names.end()}, " ")},
          {"options", options},
          {"bytes", text("{}", answer_bytes(names))}};
}

}  // namespace

BoundsService::BoundsService() : clang_(find_clang()) {}

Message BoundsService::rewrite_all(const Message& request) {
  const std::string device = value_of(request, "device") + "\n";
  if (const Lines asked = words(value_of(request, "asked")); !asked.empty())
    DeviceMacros(device + value_of(request, "asked-with")).learn(asked, value_of(request, "answer"));
  Message reply;
  Legend legend;
  for (const channel::SourceUnit& unit : channel::units_of(request)) {
    const os::TemporaryFolder folder;
    const BuildOptions options = parse_build_options(unit.options, value_of(request, "folder"));
    const DeviceMacros macros(device + options.language);
    Names names;
    add_deciding_names(unit.source, names);
    Preprocessed source;
    // Each included file may bring new conditions, and those may include other files.
    for (std::size_t known = 0; known != names.size();) {
      if (const Names unknown = macros.unknown_among(names); !unknown.empty())
        return question(unknown, options.language);
      known = names.size();
      Lines arguments = macros.language();
      for (const Lines& more : {macros.definitions(names), options.preprocessor}) append(arguments, more);
      source = preprocess(clang_, unit, arguments, folder.path());
      for (const Preprocessed::File& file : source.files) add_deciding_names(file.content, names);
    }
    const Message rewritten =
        rewrite(clang_, source, macros.language(), !value_of(request, "linked").empty(), folder.path());
    reply.emplace_back("options", options.driver);
    reply.emplace_back(
        "source",
        text("#define __CLD_SITES {}\n#define __CLD_THINGS {}\n#define __CLD_SCRATCH {}\n{}{}{}", legend.sites.size(),
             legend.things.size(), channel::scratch_bytes, macros.has_generic_space() ? "#define __CLD_GENERIC\n" : "",
             embedded_file("kernels/bounds.cl"), value_of(rewritten, "source")));
    std::copy_if(rewritten.begin(), rewritten.end(), std::back_inserter(reply),
                 [](const auto& entry) { return entry.first == "kernel"; });
    add_to_legend(rewritten, legend);
  }
  reply.insert(reply.end(), {{"number", text("{}", legends_.size())}, {"sites", text("{}", legend.sites.size())}});
  legends_.push_back(legend);
  return reply;
}

Message BoundsService::answer(const Message& request) {
  const double began = now_seconds();
  try {
    Message reply = rewrite_all(request);
    if (value_of(reply, "question").empty()) log::debug(text("rewrote a program in {:.3f} s", now_seconds() - began));
    return reply;
  } catch (const Unsupported& reason) {
    return {{"problem", reason.what()}};
  } catch (const std::out_of_range&) {
    return {{"problem", "Clang's syntax tree has a form that cldiag does not know"}};
  }
}

}  // namespace cldiag
