// The part of the inliner that turns instructions into values. Structs and arrays fall into their leaves, and addresses
// become sums of bytes.
#include <bit>

#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/inlining.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// `first` is where the operands of a memory access begin.
std::uint64_t stated_alignment(const Lines& words, std::size_t first, std::uint64_t otherwise) {
  const bool is_stated = first + 1 < words.size() && contains(words[first], "Aligned");
  return is_stated ? std::max<std::uint64_t>(std::stoull(words[first + 1]), 1) : otherwise;
}

bool is_undefined(const Module& module, const std::string& id, int depth = 0) {
  constexpr int most_depth = 16;
  const auto& [op, own_id, words] = module[id];
  return op == "Undef" || (op == "ConstantComposite" && depth < most_depth && words.size() > 1 &&
                           std::all_of(words.begin() + 1, words.end(),
                                       [&](const std::string& part) { return is_undefined(module, part, depth + 1); }));
}

bool is_hint(const std::string& op) {
  return is_among(
      op, {"LifetimeStart", "LifetimeStop", "AssumeTrueKHR", "LoopMerge", "SelectionMerge", "LoopControlINTEL", "Nop",
           "AliasDomainDeclINTEL", "AliasScopeDeclINTEL", "AliasScopeListDeclINTEL"});
}

}  // namespace

Shape Inliner::element_of(const std::string& type) const {
  const Instruction& own = module_[type];
  if (own.op == "TypeArray") return element_of(own.words.at(0));
  // SYCL wraps an event in a class.
  if (own.op == "TypeStruct" && own.words.size() == 1 && module_[own.words[0]].op == "TypeEvent")
    return element_of(own.words[0]);
  const bool is_plain = is_among(own.op, {"TypeInt", "TypeFloat", "TypeVector", "TypeEvent"});
  return is_plain ? module_.shape_of(type)
                  : integer_shape(std::min<std::uint64_t>(module_.extent_of(type).alignment, 8));
}

Storage& Inliner::new_storage(const std::string& id, const std::string& type) {
  Storage storage{.name = module_.name_of(id),
                  .extent = module_.extent_of(type),
                  .element = element_of(type),
                  .leaves = module_.leaves_of(type)};
  if (const Lines* stated = module_.decoration(id, "Alignment"))
    storage.extent.alignment = std::max<std::uint64_t>(storage.extent.alignment, std::stoull(stated->at(0)));
  return code_.storages.emplace_back(std::move(storage));
}

Value* Inliner::address_of(Storage& storage) {
  return code_.make({.op = "address", .shape = pointer_shape(storage.space), .storage = &storage});
}

Value* Inliner::global_variable(const std::string& id) {
  if (globals_.contains(id)) return globals_[id];
  const Lines& words = module_[id].words;
  Storage& storage = new_storage(id, module_.pointee_of(words.at(0)));
  storage.space = module_.shape_of(words[0]).space;
  storage.leaves.reset();
  const bool has_content = words.size() > 2 && !is_undefined(module_, words[2]);
  if (const Lines* built_in = module_.decoration(id, "BuiltIn")) {
    storage.kind = Storage::Kind::built_in;
    storage.name = built_in->at(0);
  } else if (storage.space == AddressSpace::local) {
    if (has_content) refuse("local memory with an initialiser");
    // Clang puts the kernel's name before it.
    storage.name = storage.name.substr(storage.name.rfind('.') + 1);
  } else if (module_.decoration(id, "HostAccessINTEL") != nullptr || module_.decoration(id, "Unknown") != nullptr) {
    storage.space = AddressSpace::global;  // The host may change it.
  } else if (words.size() > 2 &&
             (storage.space == AddressSpace::constant || module_.decoration(id, "Constant") != nullptr)) {
    storage.space = AddressSpace::constant;
    storage.content = module_.bytes_of(words[2]);
  }
  return globals_[id] = address_of(storage);
}

Inliner::Values Inliner::values_of(const std::string& id) {
  if (const auto found = active_->values.find(id); found != active_->values.end()) return found->second;
  const Instruction& constant = module_[module_.resolved(id)];
  const auto& [op, own_id, words] = constant;
  if (op == "Variable") return {global_variable(own_id)};
  if (op == "SpecConstantOp") {
    Instruction inner{words.at(1), own_id, words};
    inner.words.erase(inner.words.begin() + 1);
    return lower(inner);
  }
  if (op == "ConstantSampler")
    return {code_.make({op, module_.shape_of(words.at(0)), {}, 0, {words.begin() + 1, words.end()}})};
  if (op.ends_with("ConstantComposite")) return lower({"CompositeConstruct", own_id, words});
  if (op == "Undef" || op == "ConstantNull") return lower({"Undef", own_id, words});
  const std::optional<std::int64_t> bits = module_.scalar(own_id);
  if (!bits) refuse("a use of Op" + op);
  return {code_.constant(module_.shape_of(words.at(0)), *bits)};
}

Value* Inliner::moved(Value* address, std::uint64_t bytes) {
  return bytes == 0 ? address : add({"offset", address->shape, {address}, static_cast<std::int64_t>(bytes)});
}

Value* Inliner::access_chain(const Instruction& instruction) {
  const Lines& words = instruction.words;
  Value* address = value_of(words.at(1));
  std::string type = module_.pointee_of(type_of(words[1]));
  const auto index_by = [&](const std::string& index, std::uint64_t length) {
    Value* const count = value_of(index);
    const auto stride = static_cast<std::int64_t>(module_.extent_of(type).bytes);
    if (stride == 1 && count->constant() && length == 0) return void(address = moved(address, count->number));
    if (count->constant() == 0 || stride == 0) return;
    address = add(
        {.op = "element", .shape = address->shape, .operands = {address, count}, .number = stride, .length = length});
  };
  std::size_t next = 2;
  if (contains(instruction.op, "Ptr")) index_by(words.at(next++), 0);
  // Without the optimiser, a member is picked by one instruction and indexed by the next.
  const Instruction& base = module_[words[1]];
  bool is_member = base.op.ends_with("PtrAccessChain") && base.words.size() == 4 &&
                   module_[module_.pointee_of(type_of(base.words[1]))].op == "TypeStruct";
  for (; next < words.size(); ++next) {
    const bool is_struct = module_[type].op == "TypeStruct";
    const std::uint64_t length = module_.member_count(type);
    const Module::Member member = module_.member_of(type, is_struct ? module_.scalar(words[next]).value() : 0);
    type = member.type;
    // The optimiser may reach a struct's other members through one of its arrays.
    const bool has_bounds = is_member && !active_->function.is_optimised && length > 1 && !module_.is_aggregate(type);
    is_struct ? void(address = moved(address, member.offset)) : index_by(words[next], has_bounds ? length : 0);
    is_member = is_struct;
  }
  return address;
}

Inliner::Values Inliner::access(const Instruction& instruction) {
  const Lines& words = instruction.words;
  const bool stores = instruction.op == "Store";
  const std::string& type = stores ? type_of(words.at(1)) : words.at(0);
  Value* const address = value_of(words.at(stores ? 0 : 1));
  const Values stored = stores ? values_of(words[1]) : Values{};
  const std::uint64_t alignment = stated_alignment(words, 2, module_.extent_of(type).alignment);
  Values accesses;
  for (const Leaf& leaf : leaves_of(type)) {
    Value one{stores ? "store" : "load",
              stores ? Shape{} : leaf.shape,
              {moved(address, leaf.offset)},
              std::int64_t{1} << std::countr_zero(alignment | leaf.offset)};
    if (stores) one.operands.push_back(stored.at(accesses.size()));
    one.given = leaf.shape;
    one.is_volatile = words.size() > 2 && contains(words[2], "Volatile");
    one.has_effect = stores || one.is_volatile;
    one.is_kept = !stores && !module_.is_aggregate(type);
    accesses.push_back(add(std::move(one)));
  }
  return accesses;
}

Inliner::Values Inliner::access_block(const Instruction& instruction) {
  const Lines& words = instruction.words;
  const bool stores = instruction.id.empty();
  Value* const first = value_of(words.at(stores ? 0 : 1));
  Value* const stored = stores ? value_of(words.at(1)) : nullptr;
  const Shape shape = stores ? stored->shape : module_.shape_of(words[0]);
  const auto bytes = static_cast<std::int64_t>(shape.lane_bytes);
  const Shape number = integer_shape(4);
  Value* const step = add({"id", number, {}, 0, {"get_max_sub_group_size"}});
  Value* index = add({"id", number, {}, 0, {"get_sub_group_local_id"}});
  Values lanes;
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(shape.lanes); ++i) {
    if (i > 0) index = add({"IAdd", number, {index, step}});
    Value one{.op = stores ? "store" : "load",
              .shape = stores ? Shape{} : shape.lane(),
              .operands = {add({"element", first->shape, {first, index}, bytes})},
              .number = bytes,
              .given = shape.lane(),
              .has_effect = stores,
              .is_kept = !stores};
    if (stores)
      one.operands.push_back(shape.is_vector()
                                 ? add({"VectorExtractDynamic", shape.lane(), {stored, code_.constant(number, i)}})
                                 : stored);
    lanes.push_back(add(std::move(one)));
  }
  return stores || !shape.is_vector() ? lanes : Values{add({"lanes", shape, lanes})};
}

void Inliner::copy(Value* to, Value* from, std::uint64_t bytes, std::uint64_t alignment) {
  if (bytes == 0) return;
  add({.op = "copy",
       .operands = {to, from},
       .number = static_cast<std::int64_t>(alignment),
       .length = bytes,
       .has_effect = true});
}

void Inliner::copy_memory(const Instruction& instruction) {
  const Lines& words = instruction.words;
  const bool is_sized = instruction.op == "CopyMemorySized";
  const std::optional<std::int64_t> bytes =
      is_sized ? value_of(words.at(2))->constant() : module_.extent_of(module_.pointee_of(type_of(words.at(0)))).bytes;
  if (!bytes)
    return void(add({.op = instruction.op,
                     .operands = {value_of(words[0]), value_of(words[1]), value_of(words[2])},
                     .has_effect = true}));
  // The source may have an alignment of its own.
  const std::size_t first = is_sized ? 3 : 2;
  const std::uint64_t alignment = stated_alignment(words, first, 1);
  const auto second = std::find_if(words.begin() + std::min(std::ssize(words), static_cast<std::ptrdiff_t>(first + 1)),
                                   words.end(), [](const std::string& word) { return contains(word, "Aligned"); });
  copy(value_of(words[0]), value_of(words.at(1)), *bytes,
       std::min(alignment, stated_alignment(words, second - words.begin(), alignment)));
}

Inliner::Values Inliner::select_part(const Instruction& instruction) {
  const Lines& words = instruction.words;
  const bool inserts = instruction.op == "CompositeInsert";
  std::size_t next = inserts ? 3 : 2;
  Values whole = values_of(words.at(next - 1));
  std::string type = type_of(words[next - 1]);
  std::size_t first = 0;
  for (; next < words.size() && module_.is_aggregate(type); ++next) {
    const std::uint64_t index = std::stoull(words[next]);
    for (std::uint64_t i = 0; i < index; ++i) first += leaves_of(module_.member_of(type, i).type).size();
    type = module_.member_of(type, index).type;
  }
  Values part = inserts ? values_of(words[1]) : Values{};
  for (std::size_t i = 0; !inserts && i < leaves_of(type).size(); ++i) part.push_back(whole.at(first + i));
  if (next < words.size()) {
    Value* const vector = whole.at(first);
    Value* const lane = code_.constant(integer_shape(4), std::stoi(words[next]));
    part = {inserts ? add({"VectorInsertDynamic", vector->shape, {vector, part.at(0), lane}})
                    : add({"VectorExtractDynamic", vector->shape.lane(), {vector, lane}})};
  }
  for (std::size_t i = 0; inserts && i < part.size(); ++i) whole.at(first + i) = part[i];
  return inserts ? whole : part;
}

Inliner::Values Inliner::compute(const Instruction& instruction) {
  const auto& [op, id, words] = instruction;
  const bool is_extended = op == "ExtInst";
  if (is_extended && module_.set_of(instruction) != "OpenCL.std")
    refuse("the instructions of " + module_.set_of(instruction));
  if (!id.empty() && module_.is_aggregate(words.at(0))) refuse("the instruction Op" + op);
  Value value{is_extended ? "std." + words.at(2) : op, id.empty() ? Shape{} : module_.shape_of(words.at(0))};
  for (std::size_t i = is_extended ? 3 : id.empty() ? 0 : 1; i < words.size(); ++i) {
    if (!words[i].starts_with('%')) value.words.push_back(words[i]);
    if (!words[i].starts_with('%')) continue;
    if (value.operands.empty() && !module_.is_aggregate(type_of(words[i])))
      value.given = module_.shape_of(type_of(words[i]));
    append(value.operands, values_of(words[i]));
  }
  if (op == "GroupAsyncCopy") value.given = module_.shape_of(module_.pointee_of(type_of(words.at(2))));
  if (module_.decoration(id, "SaturatedConversion") != nullptr) value.words.emplace_back("sat");
  if (const Lines* rounding = module_.decoration(id, "FPRoundingMode")) value.words.push_back(rounding->at(0));
  if (const Lines* mode = module_.decoration(id, "FPFastMathMode"); mode != nullptr && mode->at(0) != "None")
    code_.has_fast_math = true;
  value.may_not_wrap = module_.decoration(id, "NoSignedWrap") != nullptr;
  const auto is_pointer = [](const Value* operand) { return operand->shape.is(Shape::Kind::pointer); };
  value.has_effect = is_extended ? std::ranges::any_of(value.operands, is_pointer) : !is_arithmetic(op);
  return {add(std::move(value))};
}

Inliner::Values Inliner::lower(const Instruction& instruction) {
  const auto& [op, id, words] = instruction;
  Values values;
  if (is_hint(op)) return values;
  if (op == "Unknown") refuse(text("an instruction with the opcode {}, which spirv-dis cannot read", words.at(0)));
  if (op == "Load" || op == "Store") return access(instruction);
  if (op == "SubgroupBlockReadINTEL" || op == "SubgroupBlockWriteINTEL") return access_block(instruction);
  if (op.ends_with("AccessChain")) return {access_chain(instruction)};
  if (op == "CompositeExtract" || op == "CompositeInsert") return select_part(instruction);
  if (is_among(op, {"CopyObject", "FreezeKHR", "ExpectKHR", "PtrCastToGeneric", "ArithmeticFenceEXT",
                    "ArithmeticFenceINTEL", "PtrCastToCrossWorkgroupINTEL", "CrossWorkgroupCastToPtrINTEL"}) ||
      (op == "Bitcast" && module_[words.at(0)].op == "TypePointer" &&
       module_[type_of(words.at(1))].op == "TypePointer"))
    return values_of(words.at(1));
  if (op == "GenericCastToPtr") return {add({"narrow", module_.shape_of(words.at(0)), {value_of(words.at(1))}})};
  if (op == "CopyMemory" || op == "CopyMemorySized") {
    copy_memory(instruction);
  } else if (op == "Undef") {
    for (const Leaf& leaf : leaves_of(words.at(0))) values.push_back(code_.constant(leaf.shape, 0));
  } else if (op == "Variable") {
    if (words.size() > 2) refuse("a variable with an initialiser");
    Storage& storage = new_storage(id, module_.pointee_of(words.at(0)));
    storage.starts_as_zero = active_->function.is_optimised && storage.element.is(Shape::Kind::integer) &&
                             module_[module_.pointee_of(words[0])].op == "TypeStruct";
    if (!active_->function.is_optimised) storage.declared_in = block_;
    values = {address_of(storage)};
  } else if (op == "CompositeConstruct" || op == "SampledImage") {
    for (std::size_t i = 1; i < words.size(); ++i) append(values, values_of(words[i]));
    if (!module_.is_aggregate(words.at(0))) values = {add({"lanes", module_.shape_of(words[0]), values})};
  } else if (op == "Select" && module_.is_aggregate(words.at(0))) {
    const Values others = values_of(words.at(3));
    for (Value* one : values_of(words[2]))
      values.push_back(add({op, one->shape, {value_of(words[1]), one, others.at(values.size())}}));
  } else {
    values = compute(instruction);
  }
  return values;
}

}  // namespace cldiag::instrument::spirv
