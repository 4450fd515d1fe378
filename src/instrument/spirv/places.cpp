#include "instrument/spirv/places.hpp"

namespace cldiag::instrument::spirv {
namespace {

// An OpExtInst has its type, its set and its number before these.
constexpr std::size_t first_operand = 3;

bool is_library_header(const std::string& file) {
  return contains_any(replaced(file, "\\", "/"), {"/include/sycl/", "/include/syclcompat/", "/include/oneapi/", "/c++/",
                                                  "/usr/include/", "/libdevice/", "/include/hip/", "/opencl-c"});
}

bool is_users(const Place& place) { return place.line > 0 && !is_library_header(place.file); }

}  // namespace

bool PlaceReader::is_in_users_file() const { return current_ != nullptr && is_users(*current_); }

// Sets that spirv-dis does not know have numbers in place of names.
std::string PlaceReader::kind_of(const Instruction& instruction) const {
  static const std::map<std::string, std::string> names{
      {"20", "DebugFunction"},      {"21", "DebugLexicalBlock"}, {"22", "DebugLexicalBlockDiscriminator"},
      {"23", "DebugScope"},         {"24", "DebugNoScope"},      {"25", "DebugInlinedAt"},
      {"26", "DebugLocalVariable"}, {"28", "DebugDeclare"},      {"29", "DebugValue"},
      {"35", "DebugSource"},        {"103", "DebugLine"},        {"104", "DebugNoLine"}};
  if (instruction.op != "ExtInst" || !contains(module_.set_of(instruction), "DebugInfo")) return "";
  const std::string& word = instruction.words.at(2);
  return names.contains(word) ? names.at(word) : word;
}

int PlaceReader::number(const std::string& word) const {
  return word.starts_with('%') ? static_cast<int>(module_.scalar(word).value_or(0)) : std::stoi(word);
}

std::string PlaceReader::file_of(const std::string& id) const {
  const Instruction* instruction = &module_[id];
  for (int depth = 0; depth < 3 && instruction->op != "String"; ++depth)
    instruction = &module_[instruction->words.at(first_operand + (kind_of(*instruction) == "DebugFunction" ? 2 : 0))];
  return instruction->words.at(0);
}

void PlaceReader::update() {
  constexpr int most_frames = 1000;
  Place found = own_;
  // A line of the user's that the optimiser has merged with another has no number, and its caller's would mislead.
  const bool is_merged = own_.line == 0 && !own_.file.empty() && !is_library_header(own_.file);
  std::string call = is_merged ? "" : inlined_at_;
  for (int frame = 0; frame < most_frames && !is_users(found) && !call.empty(); ++frame) {
    const Lines& words = module_[call].words;
    // The set of DPC++ also has a column.
    const std::size_t scope = first_operand + (module_.set_of(module_[call]).ends_with(".200") ? 2 : 1);
    found = {file_of(words.at(scope)), number(words[first_operand])};
    call = scope + 1 < words.size() ? words[scope + 1] : "";
  }
  const bool takes_caller =
      !is_merged && !is_users(found) && caller_ != nullptr && (is_users(*caller_) || own_.line == 0);
  current_ = takes_caller ? caller_ : &*places_.insert(is_users(found) ? found : own_).first;
}

bool PlaceReader::take(const Instruction& instruction) {
  const std::string kind = kind_of(instruction);
  const Lines& words = instruction.words;
  if (instruction.op == "Line" || kind == "DebugLine") {
    const std::size_t first = kind.empty() ? 0 : first_operand;
    own_ = {file_of(words.at(first)), number(words.at(first + 1))};
  } else if (instruction.op == "NoLine" || kind == "DebugNoLine") {
    own_ = {};
  } else if (kind == "DebugScope" || kind == "DebugNoScope") {
    inlined_at_ = words.size() > first_operand + 1 ? words[first_operand + 1] : "";
  } else {
    return !kind.empty() || (instruction.op == "ExtInst" && module_.set_of(instruction).starts_with("NonSemantic."));
  }
  update();
  return true;
}

std::optional<PlaceReader::Naming> PlaceReader::naming(const Instruction& instruction) const {
  const std::string kind = kind_of(instruction);
  if (kind != "DebugDeclare" && kind != "DebugValue") return std::nullopt;
  const Instruction& variable = module_[instruction.words.at(first_operand)];
  const std::string& name = module_[variable.words.at(first_operand)].words.at(0);
  // DPC++ makes a parameter of each variable that a lambda captures.
  return Naming{instruction.words.at(first_operand + 1), name.substr(name.starts_with("_arg_") ? 5 : 0),
                kind == "DebugDeclare"};
}

}  // namespace cldiag::instrument::spirv
