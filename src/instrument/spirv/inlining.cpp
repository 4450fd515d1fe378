// The part of the inliner that follows calls and branches.
#include "instrument/spirv/inlining.hpp"

#include <functional>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {

Value* Inliner::add(Value value) {
  constexpr std::size_t most_values = 500'000;
  if (code_.values.size() > most_values) refuse("more than 500,000 instructions, once its calls are inlined");
  value.block = block_;
  if (active_ != nullptr) {
    value.place = active_->places.current();
    value.is_optimised = active_->function.is_optimised;
  }
  return block_->values.emplace_back(code_.make(std::move(value)));
}

std::vector<Leaf> Inliner::leaves_of(const std::string& type) const {
  if (module_[type].op == "TypeVoid") return {};
  std::optional<std::vector<Leaf>> leaves = module_.leaves_of(type);
  if (!leaves) refuse("a value with more than 512 parts");
  return std::move(*leaves);
}

std::vector<Slot*> Inliner::slots_for(const std::string& type) {
  std::vector<Slot*> slots;
  for (const Leaf& leaf : leaves_of(type)) slots.push_back(&code_.slots.emplace_back(Slot{leaf.shape}));
  return slots;
}

void Inliner::assign(const std::vector<Slot*>& slots, const Values& values) {
  for (std::size_t i = 0; i < slots.size(); ++i) add({.op = "set", .operands = {values.at(i)}, .slot = slots[i]});
}

Inliner::Values Inliner::read(const std::vector<Slot*>& slots) {
  Values values;
  for (Slot* slot : slots) values.push_back(add({.op = "get", .shape = slot->shape, .slot = slot}));
  return values;
}

Value* Inliner::take_parameter(const Instruction& parameter) {
  const std::string& type = parameter.words.at(0);
  const std::size_t index = code_.parameters.size();
  if (module_.is_aggregate(type)) refuse("a parameter that is a struct, and no pointer to one");
  Parameter& taken = code_.parameters.emplace_back(Parameter{module_.name_of(parameter.id), module_.shape_of(type)});
  if (taken.shape.is(Shape::Kind::pointer)) taken.element = element_of(module_.pointee_of(type));
  // Newer compilers keep no type for what a pointer leads to.
  if (const Lines* alignment = module_.decoration(parameter.id, "Alignment");
      alignment != nullptr && taken.element == integer_shape(1))
    taken.element = integer_shape(std::clamp<std::uint64_t>(std::stoull(alignment->at(0)), 1, 4));
  if (taken.shape.space != AddressSpace::private_)
    return code_.make({"parameter", taken.shape, {}, static_cast<std::int64_t>(index)});
  Storage& given = new_storage(parameter.id, module_.pointee_of(type));
  given.parameter = index;
  Storage& own = code_.storages.emplace_back(given);
  given.kind = Storage::Kind::argument;
  taken.held = own.copy_of = &given;
  copy(address_of(own), address_of(given), given.extent.bytes, module_.extent_of(module_.pointee_of(type)).alignment);
  return address_of(own);
}

void Inliner::read_kernel(const std::string& name) {
  const std::string& id = module_.kernel(name);
  if (const Lines* size = module_.decoration(id, "LocalSize")) code_.required_size = *size;
  code_.is_from_opencl_c = module_.is_from_opencl_c;
  block_ = code_.blocks.emplace_back(&code_.all_blocks.emplace_back());
  std::vector<Values> arguments;
  for (const Instruction* parameter : module_.function(id).parameters)
    arguments.push_back({take_parameter(*parameter)});
  call(id, std::move(arguments), true);
}

Inliner::Values Inliner::call(const std::string& id, std::vector<Values> arguments, bool owns_arguments) {
  if (is_among(module_.resolved(id), callers_)) throw Unsupported(SkipReason::Kind::recursion, module_.name_of(id));
  callers_.push_back(module_.resolved(id));
  Activation own{module_.function(id),
                 {module_, places_, active_ != nullptr ? active_->places.current() : nullptr},
                 &code_.all_blocks.emplace_back(),
                 slots_for(type_of(id))};
  for (std::size_t i = 0; i < own.function.parameters.size(); ++i) {
    const Instruction& parameter = *own.function.parameters[i];
    Values& value = own.values[parameter.id] = arguments.at(i);
    if (owns_arguments || module_.decoration(parameter.id, "ByVal") == nullptr) continue;
    const std::string& type = module_.pointee_of(parameter.words.at(0));
    Value* const given = value.at(0);
    value[0] = address_of(new_storage(parameter.id, type));
    copy(value[0], given, module_.extent_of(type).bytes, module_.extent_of(type).alignment);
  }
  Activation* const caller = std::exchange(active_, &own);
  for (const Instruction* instruction : own.function.body) {
    if (own.places.take(*instruction)) {
      take_name(*instruction);
      if (code_.place == nullptr && own.places.is_in_users_file()) code_.place = own.places.current();
    } else if (!follow_control(*instruction)) {
      own.values[instruction->id] = lower(*instruction);
    }
  }
  active_ = caller;
  block_ = own.after;
  callers_.pop_back();
  return read(own.result);
}

void Inliner::take_name(const Instruction& instruction) {
  const std::optional<PlaceReader::Naming> naming = active_->places.naming(instruction);
  const auto found = naming ? active_->values.find(naming->id) : active_->values.end();
  if (found == active_->values.end() || found->second.size() != 1 || naming->name == "this") return;
  const Value* value = found->second.front();
  const auto offer = [&](std::string& name) { name = name.empty() ? naming->name : name; };
  if (Storage* storage = value->storage) {
    if (storage->copy_of != nullptr) offer(code_.parameters.at(storage->parameter).name);
    offer(storage->name);
    if (storage->declared_in != nullptr && naming->is_declaration && module_[naming->id].op == "Variable")
      storage->declared_in = block_;
    // Without the optimiser, a parameter is first stored to a variable.
    if (!block_->values.empty() && block_->values.back()->op == "store" && &(*block_->values.back())[0] == value)
      value = &(*block_->values.back())[1];
  }
  if (value->op == "parameter") offer(code_.parameters.at(value->number).name);
}

BasicBlock* Inliner::block_at(const std::string& label) {
  BasicBlock*& block = active_->blocks[label];
  return block != nullptr ? block : block = &code_.all_blocks.emplace_back();
}

const std::vector<Slot*>& Inliner::slots_of_phi(const Instruction& phi) {
  std::vector<Slot*>& slots = active_->phis[phi.id];
  return slots.empty() ? slots = slots_for(phi.words.at(0)) : slots;
}

BasicBlock* Inliner::edge_to(const std::string& label) {
  const auto phis = active_->function.phis.find(label);
  if (phis == active_->function.phis.end()) return block_at(label);
  BasicBlock* const from = std::exchange(block_, &code_.all_blocks.emplace_back());
  for (const Instruction* phi : phis->second) {
    const auto source = std::ranges::find(phi->words, active_->label) - phi->words.begin();
    assign(slots_of_phi(*phi), values_of(phi->words.at(source - 1)));
  }
  block_->next = {block_at(label)};
  return std::exchange(block_, from);
}

void Inliner::branch(Value* condition, BasicBlock* if_true, BasicBlock* if_false) {
  block_->condition = condition;
  block_->next = {if_true, if_false};
}

bool Inliner::follow_control(const Instruction& instruction) {
  const auto& [op, id, words] = instruction;
  if (op == "Label") {
    if (active_->label.empty()) block_->next = {block_at(id)};
    block_ = block_at(active_->label = id);
  } else if (op == "Phi") {
    active_->values[id] = read(slots_of_phi(instruction));
  } else if (op == "Branch") {
    block_->next = {edge_to(words.at(0))};
  } else if (op == "BranchConditional") {
    branch(value_of(words.at(0)), edge_to(words.at(1)), edge_to(words.at(2)));
  } else if (op == "Switch") {
    Value* const selector = value_of(words.at(0));
    for (std::size_t i = 2; i + 1 < words.size(); i += 2) {
      Value* const wanted =
          code_.constant(selector->shape, sign_extended(std::stoull(words[i]), selector->shape.lane_bytes));
      BasicBlock* const rest = &code_.all_blocks.emplace_back();
      branch(add({"IEqual", {Shape::Kind::boolean, 4}, {selector, wanted}}), edge_to(words[i + 1]), rest);
      block_ = rest;
    }
    block_->next = {edge_to(words.at(1))};
  } else if (op == "Return" || op == "ReturnValue") {
    if (op == "ReturnValue") assign(active_->result, values_of(words.at(0)));
    block_->next = {active_->after};
  } else if (op == "FunctionCall" && module_.name_of(words.at(1)) == assert_function) {
    Value failure{.op = "assert", .has_effect = true};
    for (std::size_t i = 2; i < words.size(); ++i) failure.operands.push_back(value_of(words[i]));
    add(std::move(failure));
  } else if (op == "FunctionCall") {
    std::vector<Values> arguments;
    for (std::size_t i = 2; i < words.size(); ++i) arguments.push_back(values_of(words[i]));
    // An entry point may do nothing but hand its arguments on to the function that has the kernel's code.
    const auto is_own = [](const Instruction* one) {
      return is_among(one->op, {"Label", "ExtInst", "Line", "Return"});
    };
    const bool hands_on =
        callers_.size() == 1 && std::ranges::count_if(active_->function.body, std::not_fn(is_own)) == 1;
    active_->values[id] = call(words.at(1), std::move(arguments), hands_on);
  } else {
    return op == "Unreachable";
  }
  return true;
}

}  // namespace cldiag::instrument::spirv
