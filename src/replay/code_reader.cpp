// Reads from a kernel's LLVM assembly and its source what could make two drivers' results differ.
#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {
namespace {

/// "atomic_add" for _Z10atomic_addPU3AS1Vjj
std::string_view unmangled(std::string_view symbol) {
  return symbol.starts_with("_Z") ? symbol.substr(std::min(symbol.find_first_not_of("0123456789", 2), symbol.size()))
                                  : symbol;
}

class CodeReader {
 public:
  explicit CodeReader(const Capture& capture) : capture_(capture) {}

  void add_module(const std::string& module) {
    const Lines lines = split(module, '\n');
    std::map<std::string, std::string> metadata;
    std::string head;
    Lines* body = nullptr;
    for (const std::string& line : lines) {
      if (contains(line, ": warning: ")) facts_.warnings.emplace(between(line, "[-W", "]"));
      if (contains_any(line, {": warning: ", " generated."}) || line.starts_with(';') ||
          line.starts_with("source_filename"))
        continue;
      facts_.code_hash = facts_.code_hash * 31 + std::hash<std::string>()(line);
      if (line.starts_with('!')) metadata[line.substr(0, line.find(' '))] = line;
      if (line == "}") body = nullptr;
      if (body != nullptr) body->push_back(line);
      if (!line.starts_with("define ")) continue;
      const std::string name(between(line, "@", "("));
      body = &functions_[name];
      heads_[name] = line;
      if (name == capture_.kernel && contains(line, "spir_kernel")) head = line + " ";
    }
    if (head.empty()) return;
    found_ = true;
    const Lines names = split(metadata[std::string(between(head, "!kernel_arg_name ", " "))], '"');
    const Lines types = split(metadata[std::string(between(head, "!kernel_arg_base_type ", " "))], '"');
    const Lines qualifiers = split(metadata[std::string(between(head, "!kernel_arg_type_qual ", " "))], '"');
    for (std::size_t i = 1; i < std::min(names.size(), types.size()); i += 2) {
      const std::string type = replaced(replaced(types[i], " __attribute__((ext_vector_type(", ""), ")))", "");
      facts_.parameters.push_back({names[i], type, i < qualifiers.size() ? qualifiers[i] : ""});
    }
  }

  std::optional<KernelFacts> finish() {
    if (!found_ && !capture_.kernel.empty()) return std::nullopt;
    visit(capture_.kernel);
    for (const CapturedUnit& unit : capture_.program.units) {
      const std::string options = unit.options + capture_.program.link_options;
      note(Hazard::fast_math, (compares_reals_ || facts_.hazards.contains(Hazard::rounding)) &&
                                  contains_any(options, {"-cl-fast-relaxed-math", "-cl-unsafe-math", "-cl-finite-math",
                                                         "-cl-mad-enable"}));
      note_text(unit.source);
    }
    for (const auto& [name, content] : capture_.program.headers) note_text(content);
    note_aliases();
    return facts_;
  }

 private:
  void note(Hazard hazard, bool applies) {
    if (applies) facts_.hazards.insert(hazard);
  }

  void note_aliases() {
    const std::vector<CapturedArgument>& arguments = capture_.arguments;
    for (std::size_t i = 0; i < arguments.size() && arguments.size() == facts_.parameters.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Parameter& one = facts_.parameters[i];
        const Parameter& other = facts_.parameters[j];
        if (arguments[i].kind != CapturedArgument::Kind::memory ||
            arguments[j].kind != CapturedArgument::Kind::memory ||
            capture_.root_of(arguments[i].memory) != capture_.root_of(arguments[j].memory) ||
            !capture_.reach_of(arguments[i]).overlaps(capture_.reach_of(arguments[j])) ||
            (contains(one.qualifiers, "const") && contains(other.qualifiers, "const")))
          continue;
        note(Hazard::aliased_restrict, contains(one.qualifiers + other.qualifiers, "restrict"));
        note(Hazard::pointer_cast, one.type != other.type);
      }
    }
  }

  /// None of these leaves a trace in the code of a recent Clang.
  void note_text(const std::string& source) {
    note(Hazard::pointer_cast,
         compound_types_.contains("int3") && contains_any(source, {"as_float4", "as_int4", "as_uint4"}));
    note(Hazard::unset_part, leaves_compound_unset(source));
    note(Hazard::pointer_cast, contains_any(replaced(source, " ", ""), {"*)", "*const)", "*restrict)"}));
    for (const std::string& line : words(source, '\n')) {
      note(Hazard::device_macro, line.starts_with('#') && contains(line.substr(0, line.find_first_of("(_")), "if") &&
                                     !contains(line, "define ") &&
                                     contains_any(line, {" cl_", "(cl_", " __", "(__", "FP_FAST"}));
    }
  }

  void note_call(const std::string& line, const Lines& body) {
    const std::string symbol(between(line, "@", "("));
    if (functions_.contains(symbol)) return visit(symbol);
    const std::string_view name = unmangled(symbol);
    const std::string result(trim(line.substr(0, contains(line, " = ") ? line.find(" = ") : 0)));
    const auto uses_result = [&](const std::string& other) {
      const std::string padded = other + " ";
      return &other != &line && contains_any(padded, {result + " ", result + ",", result + ")"});
    };
    note(Hazard::atomic_order,
         name.starts_with("atom") && (contains_any(name, {"xchg", "exchange", "store"}) ||
                                      (!result.empty() && std::any_of(body.begin(), body.end(), uses_result))));
    note(Hazard::native_function,
         name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_"));
    note(Hazard::group_copy, name.starts_with("async_work_group"));
    note(Hazard::sub_group, contains(name, "sub_group"));
    note(Hazard::group_size, capture_.local_size.empty() && contains_any(name, {"get_local_", "_group", "barrier"}));
    note(Hazard::image_filter, name.starts_with("read_imagef") || name.starts_with("read_imageh"));
    note(Hazard::signed_overflow, contains_any(name, {"mul24", "mad24"}));
    const bool has_reals = contains_any(line, {"float", "double", "half "});
    note(Hazard::conversion, has_reals && name.starts_with("convert_") &&
                                 !contains_any(name, {"_sat", "convert_float", "convert_double", "convert_half"}));
    note(Hazard::rounding,
         has_reals && !contains_any(name, {"vload", "vstore", "shuffle", "select", "async_", "llvm.mem"}));
  }

  void note_variable(const std::string& line) {
    if (contains(line, "<3 x "))
      compound_types_.insert(
          {"float3", "double3", "half3", "int3", "uint3", "long3", "ulong3", "short3", "ushort3", "char3", "uchar3"});
    for (const std::string_view kind : {"%struct.", "%union."}) {
      const std::string_view name = between(line, kind, ",");
      const std::string type(name.begin(), std::ranges::find_if_not(name, in_identifier));
      if (!type.empty()) compound_types_.insert(type == "anon" ? "}" : type);
    }
  }

  /// Whether it declares something of a compound type that the kernel uses, with no initialiser.
  bool leaves_compound_unset(const std::string& source) const {
    const std::string unquoted = replaced(replaced(source, "'", " "), "\"", " ");
    const std::vector<std::string_view> tokens = instrument::tokens_of(unquoted);
    for (std::size_t i = 0; i + 4 < tokens.size(); ++i) {
      const bool in_list = tokens[i + 2] == "," && is_among(tokens[i + 4], {",", ";", "=", "["});
      if (instrument::is_identifier(tokens[i + 1]) && (in_list || is_among(tokens[i + 2], {";", "["})) &&
          compound_types_.contains(std::string(tokens[i])))
        return true;
    }
    return false;
  }

  void note_head(std::string_view head) {
    const std::string_view result = head.substr(0, head.find(" @"));
    note(Hazard::returned_pointer, contains_any(result, {"*", " ptr"}) &&
                                       !contains_any(result, {"addrspace(1)", "addrspace(2)", "addrspace(3)"}));
    for (const std::string& parameter : split(head, ','))
      note(Hazard::promise, contains(parameter, " noalias ") && !contains(parameter, " sret"));
  }

  void visit(const std::string& function) {
    if (!visited_.insert(function).second || !functions_.contains(function)) return;
    const Lines& body = functions_.at(function);
    if (function != capture_.kernel) note_head(heads_.at(function));
    std::set<std::string> labels;
    for (const std::string& line : body) {
      const std::string last = line.substr(line.rfind(' ') + 1);
      if (!line.starts_with(' ')) labels.insert("%" + line.substr(0, line.find(':')));
      for (const std::string& word : line.starts_with("  br ") ? words(replaced(line, ",", ""), ' ') : Lines{})
        facts_.has_loop = facts_.has_loop || labels.contains(word);
      note(Hazard::signed_overflow, contains(line, " nsw "));
      note(Hazard::division, contains_any(line, {" sdiv ", " udiv ", " srem ", " urem "}) &&
                                 (last.starts_with('%') || is_among(last, {"0", "-1", "zeroinitializer"})));
      note(Hazard::conversion, contains_any(line, {" fptosi ", " fptoui "}));
      note(Hazard::rounding, contains_any(line, {" fadd ", " fsub ", " fmul ", " fdiv "}));
      compares_reals_ = compares_reals_ || contains(line, " fcmp ");
      note(Hazard::promise, trim(line) == "unreachable" || contains(line, "@llvm.assume"));
      if (contains(line, " = alloca ")) note_variable(line);
      note(Hazard::address, contains(line, " ptrtoint "));
      note(Hazard::shared_flag, contains(line, " load volatile ") && contains(line, "addrspace("));
      if (contains(line, " call ")) note_call(line, body);
    }
  }

  const Capture& capture_;
  KernelFacts facts_;
  bool found_ = false;
  bool compares_reals_ = false;
  std::map<std::string, Lines> functions_;
  std::map<std::string, std::string> heads_;
  std::set<std::string> visited_;
  std::set<std::string> compound_types_;  ///< Of private variables. A brace stands for one with no name.
};

}  // namespace

std::optional<KernelFacts> facts_from_code(const Capture& capture, const Lines& modules) {
  CodeReader reader(capture);
  for (const std::string& module : modules) reader.add_module(module);
  return reader.finish();
}

}  // namespace cldiag::replay
