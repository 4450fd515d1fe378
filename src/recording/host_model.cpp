#include "cldiag/recording/host_model.hpp"

namespace cldiag::recording {

std::string HostModel::apply(const Call& call, const Objects& objects, const DataStore& data) {
  if (!is_command(call.kind()) || call.is(Function::clEnqueueFillImage)) return "";
  const Bytes from = objects.read_by(call);
  const Bytes to = objects.written_by(call);
  std::string bytes = from ? gather(memory_.at(from.root->id).data(), from.region) : data.get(call.text(Key::data));
  if (!to || bytes.empty()) return bytes;
  if (call.is_unmap()) bytes = with_unchanged(call, std::move(bytes), memory_.at(to.root->id).data(), to.region);
  while (call.is_fill() && bytes.size() < to.count()) bytes.append(bytes, 0, to.count() - bytes.size());
  scatter(bytes, memory_.at(to.root->id).data(), to.region);
  return "";
}

void HostModel::add_object(const Call& call, const Objects& objects, const DataStore& data) {
  if (const Object* made = objects.find(call[Key::made]); made != nullptr && made->root == made)
    memory_[made->id] = call.has(Key::data) ? data.get(call.text(Key::data)) : std::string(made->bytes(), '\0');
}

}  // namespace cldiag::recording
