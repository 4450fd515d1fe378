#include "instrument/frontend/parsing.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/codec.hpp"
#include "instrument/frontend/cache.hpp"
#include "instrument/frontend/pruning.hpp"

namespace cldiag::instrument {

SyntaxNode syntax_tree(const std::string& clang, const SourceText& unit, std::uint32_t address_bits) {
  Lines arguments{"-fsyntax-only", "-Xclang", "-ast-dump=json", "-target", address_bits == 32 ? "spir" : "spir64"};
  append(arguments, unit.language);
  std::size_t files = 0;
  for (const SourceText::File& file : unit.files) files = files * 31 + std::hash<std::string>()(file.content);
  const std::string key = text("tree\n{}\n{}\n{}\n{}", os::real_path(clang), join(arguments, " "), files, unit.text);
  if (std::optional<SyntaxNode> known = protocol::decode<SyntaxNode>(load_cached(key).value_or("")))
    return std::move(*known);
  const os::TemporaryFolder folder;
  arguments.push_back(text("{}/{}", folder.path(), expanded_file));
  write_work_file(arguments.back(), without_tables(unit.text));
  const ClangRun run = run_clang(clang, arguments, true);
  run.require_success();
  SyntaxNode tree = read_syntax_tree(run.output, unit.text);
  store_cached(key, protocol::encode(tree));
  return tree;
}

}  // namespace cldiag::instrument
