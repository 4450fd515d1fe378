#include "layer/platform/mapped_file.hpp"

#include "os/windows/win32.hpp"

namespace cldiag::layer::platform {

std::uint64_t file_size_limit() { return UINT64_MAX; }

MappedFile::MappedFile(const std::string& path, std::size_t size) {
  const std::wstring name = os::wide(path);
  DeleteFileW(name.c_str());
  const os::Handle file = os::open_handle(name, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
  // The mapping makes the file this long, or fails if the disk has no room.
  const os::Handle mapping(file ? CreateFileMappingW(file.get(), nullptr, PAGE_READWRITE,
                                                     static_cast<DWORD>(size >> 32), static_cast<DWORD>(size), nullptr)
                                : nullptr);
  if (void* const start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, size) : nullptr)
    bytes_ = {static_cast<char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

}  // namespace cldiag::layer::platform
