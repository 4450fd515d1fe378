#include "layer/platform/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace cldiag::layer::platform {

std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

MappedFile::MappedFile(const std::string& path, std::size_t size) {
  // A file beyond the process's limit would end it with SIGXFSZ, and a page that the disk lacks with SIGBUS.
  if (size > file_size_limit()) return;
  unlink(path.c_str());
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;
  void* const start = posix_fallocate(file, 0, static_cast<off_t>(size)) == 0
                          ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                          : MAP_FAILED;
  close(file);
  if (start != MAP_FAILED) bytes_ = {static_cast<char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace cldiag::layer::platform
