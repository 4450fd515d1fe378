// Every object has its content from its creation on, and each command comes after the one before it. So each read has
// one right result.
#include <CL/cl.h>

#include <cstring>
#include <utility>

#include "cldiag/recording/host_model.hpp"
#include "cldiag/recording/triggers.hpp"
#include "hunt/programs.hpp"

namespace cldiag::hunt {
namespace {

class CommandGenerator {
  using Call = recording::Call;
  using Fields = recording::Fields;
  using Id = recording::Id;
  using Key = recording::Key;
  using Object = recording::Object;
  using enum recording::Function;

 public:
  CommandGenerator(Dice dice, const std::set<std::string>& avoided) : dice_(dice), avoided_(avoided) {}

  recording::Recording generate(std::size_t count) {
    recording_.programs[1].units = {
        {"kernel void stir(global uint* out, global const uint* in, uint salt) {\n"
         "  out[get_global_id(0)] = out[get_global_id(0)] * 3 + in[get_global_id(0)] + salt;\n}\n"}};
    context_ = create(Call(clCreateContext));
    for (Id& queue : queues_) queue = create(Call(clCreateCommandQueue, Fields().set(Key::context, context_)));
    const Id program = create(Call(clBuildProgram, Fields().set(Key::context, context_).set(Key::source, 1)));
    kernel_ = create(Call(clCreateKernel, Fields().set(Key::program, program).set_text(Key::name, "stir")));
    has_images_ = dice_.one_in(2) && !avoided_.contains("images");
    has_blocks_ = dice_.one_in(4) && !avoided_.contains("blocks");
    for (int i = 0; i < 3; ++i) add_buffer();
    using Self = CommandGenerator;
    for (; count > 0; --count) {
      (this->*dice_.pick({&Self::add_buffer, &Self::add_part, &Self::add_image, &Self::add_block, &Self::release,
                          &Self::write, &Self::read, &Self::fill, &Self::copy, &Self::copy, &Self::map, &Self::migrate,
                          &Self::launch, &Self::change_queue}))();
    }
    for (const Id id : live_) read_all(objects_[id]);
    while (!live_.empty()) release_one(live_.size() - 1);
    return std::move(recording_);
  }

 private:
  /// A multiple of every device's alignment for sub-buffers.
  static constexpr std::uint64_t row = 1024;
  static constexpr std::size_t most_objects = 12;
  static constexpr std::uint64_t word = sizeof(cl_uint);

  /// False if it is one to avoid.
  bool add(Call call) {
    const bool is_command = protocol::is_command(call.kind());
    if (is_command) call.set(Key::queue, queues_[0]).set(Key::waits, last_event_);
    const Lines triggers = recording::triggers_of(call, objects_);
    if (std::ranges::any_of(triggers, [&](const std::string& one) { return avoided_.contains(one); })) return false;
    const std::string given = model_.apply(call, objects_, *recording_.data);
    if (call.gives_data()) call.set_text(Key::got, recording_.data->add(given));
    call.set(Key::call, recording_.calls.size() + 1);
    objects_.apply(call);
    model_.add_object(call, objects_, *recording_.data);
    recording_.calls.push_back(call.line());
    if (const Id event = is_command ? std::exchange(last_event_, 0) : 0; event != 0)
      add(Call(clReleaseEvent, Fields().set(Key::event, event)));
    return true;
  }

  bool add(recording::Function function, const Fields& fields) { return add(Call(function, fields)); }

  Id create(Call call) {
    call.set(Key::made, ++ids_);
    return add(std::move(call)) ? ids_ : 0;
  }

  void keep(const Call& creation) {
    if (live_.size() > most_objects) return release();
    if (const Id made = create(creation); made != 0) live_.push_back(made);
  }

  std::string noise(std::uint64_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(dice_.bits());
    return recording_.data->add(std::move(bytes));
  }

  const Object& any() { return objects_[live_[dice_.below(live_.size())]]; }
  static bool is(const Object& object, Object::Type type) { return object.type == type; }

  void add_buffer() {
    const std::uint64_t rows = 1 + dice_.below(6);
    const std::uint64_t size = rows * row + dice_.below(row / word) * word;
    Fields fields = Fields().set(Key::context, context_).set(Key::size, size);
    fields.set(Key::flags,
               dice_.pick<std::uint64_t>(
                   {CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}));
    keep(Call(clCreateBuffer, fields.set_text(Key::data, noise(size))));
  }

  void add_part() {
    const Object& whole = any();
    if (!is(whole, Object::Type::buffer) || whole.root != &whole) return;
    const std::uint64_t offset = row * dice_.below(whole.bytes() / row);
    const std::uint64_t size = row + dice_.below((whole.bytes() - offset - row) / word + 1) * word;
    keep(Call(clCreateSubBuffer, Fields().set(Key::memory, whole.id).set(Key::offset, offset).set(Key::size, size)));
  }

  void add_image() {
    if (!has_images_) return;
    const recording::Numbers shape{CL_MEM_OBJECT_IMAGE2D, 4 + dice_.below(12), 4 + dice_.below(12), 1, 1};
    Fields fields = Fields().set(Key::context, context_).set(Key::flags, CL_MEM_COPY_HOST_PTR);
    fields.set_list(Key::format, {CL_RGBA, CL_UNSIGNED_INT8}).set_list(Key::shape, shape);
    keep(Call(clCreateImage, fields.set_text(Key::data, noise(word * shape[1] * shape[2]))));
  }

  void add_block() {
    if (!has_blocks_ || live_.size() > most_objects) return;
    const std::uint64_t size = row * (1 + dice_.below(3));
    keep(
        Call(clSVMAlloc, Fields().set(Key::context, context_).set(Key::flags, CL_MEM_READ_WRITE).set(Key::size, size)));
    add(clEnqueueSVMMemcpy, Fields()
                                .set(Key::target, ids_)
                                .set(Key::blocking, CL_TRUE)
                                .set(Key::size, size)
                                .set_text(Key::data, noise(size)));
  }

  void finish() {
    for (const Id queue : queues_) add(clFinish, Fields().set(Key::queue, queue));
  }

  void release_one(std::size_t index) {
    const Object& object = objects_[live_[index]];
    live_.erase(live_.begin() + static_cast<std::ptrdiff_t>(index));
    if (!is(object, Object::Type::block)) return void(add(clReleaseMemObject, Fields().set(Key::memory, object.id)));
    finish();
    add(clSVMFree, Fields().set(Key::context, context_).set(Key::memory, object.id));
  }

  void release() {
    if (live_.size() > 3) release_one(dice_.below(live_.size()));
  }

  /// Whole words, or at most 4 pixels each way, which fit any image and any buffer.
  Fields some_of(const Object& object, bool is_target = false) {
    Fields fields = Fields().set(is_target ? Key::target : Key::memory, object.id);
    if (is(object, Object::Type::image)) {
      const recording::Numbers size = object.image_region();
      fields.set_list(is_target ? Key::target_origin : Key::origin,
                      {dice_.below(size[0] - 3), dice_.below(size[1] - 3), 0});
      return fields.set_list(Key::region, {1 + dice_.below(4), 1 + dice_.below(4), 1});
    }
    const std::uint64_t offset = dice_.below(object.bytes() / word) * word;
    const std::uint64_t size = (1 + dice_.below((object.bytes() - offset) / word)) * word;
    return fields.set(is_target ? Key::target_offset : Key::offset, offset).set(Key::size, size);
  }

  /// It lies within the first row of any buffer.
  Fields rectangle(const Object& object) {
    Fields fields = Fields().set(Key::memory, object.id).set(Key::row_pitch, 64).set(Key::slice_pitch, 512);
    fields.set_list(Key::origin, {dice_.below(32), dice_.below(4), 0});
    return fields.set_list(Key::region, {1 + dice_.below(32), 1 + dice_.below(4), 1 + dice_.below(2)});
  }

  Call transfer(const Object& object, bool writes) {
    if (is(object, Object::Type::block)) return Call(clEnqueueSVMMemcpy, some_of(object, writes));
    if (is(object, Object::Type::image))
      return Call(writes ? clEnqueueWriteImage : clEnqueueReadImage, some_of(object));
    return dice_.one_in(3) ? Call(writes ? clEnqueueWriteBufferRect : clEnqueueReadBufferRect, rectangle(object))
                           : Call(writes ? clEnqueueWriteBuffer : clEnqueueReadBuffer, some_of(object));
  }

  void write() {
    Call call = transfer(any(), true);
    call.set(Key::blocking, dice_.below(2));
    call.set_text(Key::data, noise(objects_.data_bytes(call).value_or(0)));
    add(std::move(call));
  }

  void read() {
    Call call = transfer(any(), false);
    call.set(Key::blocking, CL_TRUE);
    add(std::move(call));
  }

  void read_all(const Object& object) {
    Fields fields = Fields().set(Key::memory, object.id).set(Key::blocking, CL_TRUE);
    is(object, Object::Type::image) ? add(clEnqueueReadImage, fields.set_list(Key::region, object.image_region()))
                                    : add(is(object, Object::Type::block) ? clEnqueueSVMMemcpy : clEnqueueReadBuffer,
                                          fields.set(Key::size, object.bytes()));
  }

  void fill() {
    const Object& object = any();
    if (is(object, Object::Type::image)) return;
    Fields fields = some_of(object);
    fields.set_text(Key::data, noise(dice_.pick({1, 2, 4})));
    add(is(object, Object::Type::block) ? clEnqueueSVMMemFill : clEnqueueFillBuffer, fields);
  }

  void copy() {
    const Object& from = any();
    const Object& to = any();
    if (from.root == to.root || is(from, Object::Type::block) != is(to, Object::Type::block)) return;
    const bool from_image = is(from, Object::Type::image);
    const bool to_image = is(to, Object::Type::image);
    Fields fields = some_of(to_image && !from_image ? to : from, to_image && !from_image);
    fields.set(Key::memory, from.id).set(Key::target, to.id);
    if (from_image && to_image) return void(add(clEnqueueCopyImage, fields));
    if (from_image || to_image) {
      fields.set(from_image ? Key::target_offset : Key::offset, dice_.below(64) * word);
      return void(add(from_image ? clEnqueueCopyImageToBuffer : clEnqueueCopyBufferToImage, fields));
    }
    if (is(from, Object::Type::buffer) && dice_.one_in(3))
      return void(add(clEnqueueCopyBufferRect, rectangle(from).set(Key::target, to.id).set(Key::target_row_pitch, 32)));
    fields.set(Key::size, std::min(fields[Key::size], to.bytes()));
    fields.set(Key::target_offset, dice_.below(to.bytes() - fields[Key::size] + 1));
    add(is(from, Object::Type::block) ? clEnqueueSVMMemcpy : clEnqueueCopyBuffer, fields);
  }

  void map() {
    const Object& object = any();
    const bool is_block = is(object, Object::Type::block);
    Fields fields = some_of(object);
    fields.set(Key::blocking, CL_TRUE);
    fields.set(Key::flags,
               dice_.pick<std::uint64_t>({CL_MAP_READ, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}));
    const Id mapping = create(Call(is_block                          ? clEnqueueSVMMap
                                   : is(object, Object::Type::image) ? clEnqueueMapImage
                                                                     : clEnqueueMapBuffer,
                                   fields));
    if (mapping == 0) return;
    Call unmap(is_block ? clEnqueueSVMUnmap : clEnqueueUnmapMemObject,
               Fields().set(Key::memory, is_block ? 0 : object.id).set(Key::mapping, mapping));
    unmap.set_text(Key::data, noise(objects_.data_bytes(unmap).value_or(0)));
    add(std::move(unmap));
  }

  void migrate() {
    const Object& object = any();
    if (is(object, Object::Type::block)) return;
    add(clEnqueueMigrateMemObjects,
        Fields().set(Key::memories, object.id).set(Key::flags, dice_.one_in(2) ? CL_MIGRATE_MEM_OBJECT_HOST : 0));
  }

  void launch() {
    const std::array<const Object*, 2> given{&any(), &any()};
    const auto is_image = [](const Object* object) { return is(*object, Object::Type::image); };
    if (given[0]->root == given[1]->root || std::ranges::any_of(given, is_image)) return;
    const auto salt = static_cast<cl_uint>(dice_.bits());
    for (std::size_t i = 0; i < given.size(); ++i) {
      Fields fields = Fields().set(Key::kernel, kernel_).set(Key::index, i).set(Key::memory, given.at(i)->id);
      is(*given.at(i), Object::Type::block) ? add(clSetKernelArgSVMPointer, fields)
                                            : add(clSetKernelArg, fields.set(Key::size, sizeof(cl_mem)));
    }
    add(clSetKernelArg, Fields()
                            .set(Key::kernel, kernel_)
                            .set(Key::index, 2)
                            .set(Key::size, word)
                            .set_text(Key::data, recording::inline_name({reinterpret_cast<const char*>(&salt), word})));
    constexpr std::uint64_t group = 16;
    const std::uint64_t items = std::min(given[0]->bytes(), given[1]->bytes()) / word / group * group;
    if (!add(clEnqueueNDRangeKernel, Fields().set(Key::kernel, kernel_).set(Key::global, items).set(Key::local, group)))
      return;
    for (std::uint64_t i = 0; i < items; ++i) {
      const auto place = [&](const Object* object) {
        return &model_[object->root->id][object->layout.offset + i * word];
      };
      cl_uint out = 0;
      cl_uint in = 0;
      std::memcpy(&out, place(given[0]), word);
      std::memcpy(&in, place(given[1]), word);
      out = out * 3 + in + salt;
      std::memcpy(place(given[0]), &out, word);
    }
  }

  void change_queue() {
    if (dice_.one_in(2) && last_event_ == 0) {
      finish();
    } else {
      const Id event = ++ids_;
      add(clEnqueueMarkerWithWaitList, Fields().set(Key::made_event, event));
      add(clFlush, Fields().set(Key::queue, queues_[0]));
      last_event_ = event;
    }
    std::swap(queues_[0], queues_[1]);
  }

  Dice dice_;
  const std::set<std::string>& avoided_;
  recording::Recording recording_{.has_right_results = true};
  recording::Objects objects_;
  recording::HostModel model_;
  Id ids_ = 0;
  Id context_ = 0;
  Id kernel_ = 0;
  std::array<Id, 2> queues_{};  ///< The first is the one in use.
  Id last_event_ = 0;           ///< Of the other queue. The next command waits for it.
  std::vector<Id> live_;
  bool has_images_ = false;
  bool has_blocks_ = false;
};

}  // namespace

recording::Recording random_commands(Dice dice, std::size_t count, const std::set<std::string>& avoided) {
  return CommandGenerator(dice, avoided).generate(count);
}

}  // namespace cldiag::hunt
