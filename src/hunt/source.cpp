// Writes a generated kernel as OpenCL C, with only the declarations that it uses.
#include <map>

#include "cldiag/base/lists.hpp"
#include "hunt/kernel.hpp"

namespace cldiag::hunt {
namespace {

class SourceWriter {
 public:
  explicit SourceWriter(const Kernel& kernel) : kernel_(kernel) {}

  std::string write(const std::string& name) {
    add_block(kernel_.body, 1, false);
    const std::string body = join(lines_, "\n");
    Lines head{text("kernel void {}(global uint* out, global const uint* in, uint n, global uint* room) {{", name)};
    if (contains(body, "tile[")) head.push_back(text("  local uint tile[{}];", kernel_.group_size));
    if (contains(body, "shared")) head.emplace_back("  local uint shared;");
    head.push_back(text("  uint i = get_global_id(0), {}sum = 0;", uses_local_id_ ? "l = get_local_id(0), " : ""));
    append(head, declarations());
    return text("{}\n{}\n  out[i] = sum;\n}}\n", join(head, "\n"), body);
  }

 private:
  using Home = Variable::Home;
  using Is = Expression::Kind;

  static std::string constant(Type type, const Value& value) {
    Lines lanes;
    for (unsigned i = 0; i < type.lanes; ++i) lanes.push_back(literal(type.scalar(), value.at(i)));
    if (std::ranges::count(lanes, lanes.front()) == std::ssize(lanes)) lanes.resize(1);
    return type.lanes == 1 ? lanes.front() : text("({})({})", type.name(), join(lanes, ", "));
  }

  Lines declarations() const {
    Lines all;
    Lines members;
    std::array<Lines, 2> firsts;
    for (std::size_t i = 0; i < kernel_.variables.size(); ++i) {
      const auto& [type, home, first] = kernel_.variables[i];
      if (home == Home::first_struct && (used_.contains(i) || used_.contains(i + 1))) {
        members.push_back(text("{} m{};", type.name(), i));
        firsts[0].push_back(constant(type, first));
        firsts[1].push_back(constant(type, kernel_.variables[i + 1].first));
      }
      if (!used_.contains(i)) continue;
      Lines elements;
      for (unsigned at = 0; at < array_length; ++at) elements.push_back(literal(type.scalar(), first.at(at)));
      if (home == Home::plain) all.push_back(text("  {} v{} = {};", type.name(), i, constant(type, first)));
      if (home == Home::array) all.push_back(text("  {} v{}[] = {{{}}};", type.name(), i, join(elements, ", ")));
      if (home == Home::in_union)
        all.push_back(text("  union {{ ulong whole; uint of32[2]; ushort of16[4]; uchar of8[8]; }} v{} = {{{}}};", i,
                           constant(type, first)));
    }
    if (!members.empty() || copies_struct_)
      all.push_back(members.empty() ? "  struct { char m; } a = {0}, b = {0};"
                                    : text("  struct {{ {} }} a = {{{}}}, b = {{{}}};", join(members, " "),
                                           join(firsts[0], ", "), join(firsts[1], ", ")));
    return all;
  }

  std::string variable(const Expression& expression, const Lines& given) {
    const std::size_t which = expression.which;
    used_.insert(which);
    switch (kernel_.variables[which].home) {
      case Home::array:
        return text("v{}[{} % {}]", which, given.at(0), array_length);
      case Home::first_struct:
        return text("a.m{}", which);
      case Home::second_struct:
        return text("b.m{}", which - 1);
      case Home::in_union:
        return given.empty()
                   ? text("v{}.whole", which)
                   : text("v{}.of{}[{} % {}]", which, expression.type.bits, given[0], 64 / expression.type.bits);
      default:
        return text("v{}", which);
    }
  }

  std::string source(const Expression& expression) {
    const std::string type = expression.type.name();
    Lines given;
    for (const Expression& operand : expression.operands) given.push_back(source(operand));
    switch (expression.kind) {
      case Is::constant:
        return constant(expression.type, expression.value);
      case Is::variable:
        return variable(expression, given);
      case Is::global_id:
        return "i";
      case Is::local_id:
        return local_id();
      case Is::uniform:
        return "(n + (uint)get_group_id(0))";
      case Is::counter:
        return loops_ > 0 ? text("k{}", loops_) : "0U";
      case Is::input:
        return expression.type.lanes == 1
                   ? text("in[{} % {}]", given[0], input_length)
                   : text("vload{}(0, in + {} % {})", expression.type.lanes, given[0], input_length);
      case Is::operation:
        return operations()[expression.which].source(expression.type, given);
      case Is::conversion:
      case Is::saturation:
        return text("convert_{}{}({})", type, expression.kind == Is::saturation ? "_sat" : "", given[0]);
      case Is::reinterpretation:
        return text("as_{}({})", type, given[0]);
      case Is::lane:
        return text("({}).s{:x}", given[0], expression.which);
      case Is::vector:
        return text("({})({})", type, join(given, ", "));
      case Is::swizzle: {
        std::string picked = text("({}).s", given[0]);
        for (unsigned i = 0; i < expression.type.lanes; ++i) picked += text("{:x}", expression.value.at(i));
        return picked;
      }
    }
    return "";
  }

  const char* local_id() {
    uses_local_id_ = true;
    return "l";
  }

  void add(int depth, const std::string& line) { lines_.push_back(std::string(2 * depth, ' ') + line); }

  void add_block(const Block& block, int depth, bool in_loop) {
    for (const Statement& statement : block) add_statement(statement, depth, in_loop);
  }

  void add_sharing(const Statement& statement, const std::string& value, int depth) {
    constexpr const char* barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    const std::size_t other = statement.which % kernel_.group_size;
    const bool is_exchange = statement.kind == Statement::Kind::exchange;
    if (is_exchange) {
      add(depth, text("tile[{}] = {}; {}", local_id(), value, barrier));
    } else if (statement.kind == Statement::Kind::broadcast) {
      add(depth, text("if ({} == {}) shared = {};", local_id(), other, value));
      add(depth, barrier);
    } else {
      add(depth, text("if ({} == 0) shared = 0;", local_id()));
      add(depth, text("{0} atomic_{1}(&shared, {2}); {0}", barrier,
                      atomic_names.at(statement.which % atomic_names.size()), value));
    }
    add(depth, text("sum = sum * 31 + {}; {}",
                    is_exchange ? text("tile[(l + {}) % {}]", other, kernel_.group_size) : "shared", barrier));
  }

  void add_statement(const Statement& statement, int depth, bool in_loop) {
    using Does = Statement::Kind;
    if (statement.kind == Does::leave && !in_loop) return;
    const std::string value = statement.expressions.empty() ? "" : source(statement.expressions.back());
    switch (statement.kind) {
      case Does::assign:
        return add(depth, text("{} = {};", source(statement.expressions[0]), value));
      case Does::observe:
        return add(depth, text("sum = sum * 31 + {};", value));
      case Does::copy_struct:
        copies_struct_ = true;
        return add(depth, "b = a;");
      case Does::store: {
        const unsigned lanes = statement.expressions[0].type.lanes;
        return add(depth, text("vstore{}({}, 0, room + 16 * i); sum = sum * 31 + room[16 * i + {}];", lanes, value,
                               statement.which % lanes));
      }
      case Does::add_globally:
        return add(depth, text("atomic_add(out + {}, {});", kernel_.items(), value));
      case Does::leave:
        return add(depth, text("if ({} % 2) {};", value, statement.which % 2 == 0 ? "break" : "continue"));
      case Does::branch:
      case Does::group_branch:
        add(depth, text("if ({} % 2) {{", value));
        add_block(statement.blocks[0], depth + 1, in_loop);
        if (!statement.blocks[1].empty()) add(depth, "} else {");
        add_block(statement.blocks[1], depth + 1, in_loop);
        return add(depth, "}");
      case Does::loop:
      case Does::group_loop:
        add(depth, text("for (uint k{0} = 0, rounds{0} = {1} % 4; k{0} < rounds{0}; ++k{0}) {{", ++loops_, value));
        add_block(statement.blocks[0], depth + 1, statement.kind == Does::loop);
        --loops_;
        return add(depth, "}");
      case Does::choice:
        add(depth, text("switch ({} % 4) {{", value));
        for (std::size_t i = 0; i < 3; ++i) {
          add(depth, i == 0 ? "case 0:" : i == 1 ? "case 1:" : "break; default:;");
          add_block(statement.blocks[i], depth + 1, false);
        }
        return add(depth, "}");
      default:
        return add_sharing(statement, value, depth);
    }
  }

  const Kernel& kernel_;
  Lines lines_;
  std::set<std::size_t> used_;
  bool copies_struct_ = false;
  bool uses_local_id_ = false;
  int loops_ = 0;
};

void add_features(const Expression& expression, const Kernel& kernel, Lines& features) {
  add_once(features, feature_of(expression, kernel));
  add_once(features, feature_of(expression.type));
  for (const Expression& operand : expression.operands) add_features(operand, kernel, features);
}

void add_features(const Block& block, const Kernel& kernel, Lines& features) {
  for (const Statement& statement : block) {
    add_once(features, feature_of(statement));
    if (statement.is_of_group() && statement.blocks.empty()) add_once(features, "barrier");
    for (const Expression& expression : statement.expressions) add_features(expression, kernel, features);
    for (const Block& inner : statement.blocks) add_features(inner, kernel, features);
  }
}

bool is_common(const std::string& feature) {
  return is_among(feature, {"branch", "loop", "switch", "swizzle", "group-branch", "group-loop"});
}

}  // namespace

std::string feature_of(Type type) { return type.bits == 32 ? "" : text("{}-bit", type.bits); }

Lines telling_features(const Lines& features) {
  Lines telling = features;
  std::erase_if(telling,
                [](const std::string& feature) { return is_common(feature) || !in_identifier(feature.front()); });
  return telling;
}

std::string source_of(const Kernel& kernel, const std::string& name) { return SourceWriter(kernel).write(name); }

std::string feature_of(const Statement& statement) {
  constexpr std::array all{
      "",       "",      "struct-copy", "vstore",    "global-atomic", "branch",       "loop",
      "switch", "break", "exchange",    "broadcast", "local-atomic",  "group-branch", "group-loop"};
  return all.at(static_cast<std::size_t>(statement.kind));
}

std::string feature_of(const Expression& expression, const Kernel& kernel) {
  using Is = Expression::Kind;
  if (expression.kind == Is::operation) return std::string(operations()[expression.which].name);
  constexpr std::array homes{"", "array", "struct", "struct", "union"};
  if (expression.kind == Is::variable)
    return homes.at(static_cast<std::size_t>(kernel.variables[expression.which].home));
  if (expression.kind == Is::input && expression.type.lanes > 1) return "vload";
  return expression.kind == Is::saturation ? "convert_sat" : expression.kind == Is::swizzle ? "swizzle" : "";
}

Lines features_of(const Kernel& kernel) {
  Lines features;
  add_features(kernel.body, kernel, features);
  std::erase(features, "");
  // What a reduction could not take out is more probably the cause if it is no mere way to observe a value.
  const auto rank = [](const std::string& feature) {
    // To steer round one of these would leave much untried.
    const bool is_wide = feature.ends_with("-bit") || feature == "barrier";
    const bool only_observes = is_among(feature, {"vstore", "global-atomic", "exchange", "broadcast", "local-atomic"});
    const bool is_operator = !in_identifier(feature.front());
    return std::tuple(is_wide, !is_among(feature, {"struct", "union", "array"}), only_observes, is_operator,
                      is_common(feature), feature);
  };
  std::ranges::sort(features, {}, rank);
  return features;
}

}  // namespace cldiag::hunt
