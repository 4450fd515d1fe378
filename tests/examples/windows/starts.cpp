// Windows' ways to start a child and to reach the loader. It does not link OpenCL.dll. Usage: starts WAY [WORD]...
#include <process.h>

#include <cstdio>
#include <functional>
#include <map>

#include "cldiag/base/text.hpp"
#include "os/windows/starting.hpp"

namespace {

using namespace cldiag;

int finish_no_queue(HMODULE loader) {
  const auto finish = reinterpret_cast<int (*)(void*)>(reinterpret_cast<void*>(GetProcAddress(loader, "clFinish")));
  std::printf("finish: %d\n", finish(nullptr));
  return 0;
}

/// The second load is at the address of the first, with fresh imports.
int use_plug_in(const std::string& path) {
  FreeLibrary(LoadLibraryW(os::wide(path).c_str()));
  HMODULE library = LoadLibraryExW(os::wide(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  std::printf("finish: %d\n",
              reinterpret_cast<int (*)()>(reinterpret_cast<void*>(GetProcAddress(library, "finish_no_queue")))());
  return 0;
}

/// With `unseen`, by a function that cldiag does not follow.
int start(const Lines& words, DWORD flags, const wchar_t* variables, bool unseen = false) {
  std::wstring line = os::command_line_of(words);
  STARTUPINFOW info{.cb = sizeof info};
  PROCESS_INFORMATION made{};
  using Internal = BOOL(void*, void*, void*, void*, void*, BOOL, DWORD, void*, void*, void*, void*, void*);
  const BOOL started =
      unseen
          ? os::loaded_function<Internal>(L"kernelbase.dll", "CreateProcessInternalW")(
                nullptr, nullptr, line.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr, &info, &made, nullptr)
          : CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags | CREATE_UNICODE_ENVIRONMENT,
                           const_cast<wchar_t*>(variables), nullptr, &info, &made);
  if (started == 0) return 99;
  if ((flags & CREATE_SUSPENDED) != 0 && ResumeThread(made.hThread) != 1) return 98;
  DWORD status = 0;
  if (WaitForSingleObject(made.hProcess, INFINITE) == WAIT_OBJECT_0) GetExitCodeProcess(made.hProcess, &status);
  return static_cast<int>(status);
}

int echo(const Lines& words) {
  for (const std::string& word : words) std::printf("[%s]\n", word.c_str());
  return 0;
}

}  // namespace

int wmain(int count, wchar_t** given) {
  const std::map<std::string, std::function<int(const Lines&)>> ways{
      {"by-name", [](const Lines&) { return finish_no_queue(LoadLibraryW(L"OpenCL.dll")); }},
      {"from-system32",
       [](const Lines&) {
         return finish_no_queue(LoadLibraryExW(L"OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32));
       }},
      {"plug-in", [](const Lines& words) { return use_plug_in(words.at(0)); }},
      {"child", [](const Lines& words) { return start(words, 0, nullptr); }},
      {"suspended-child", [](const Lines& words) { return start(words, CREATE_SUSPENDED, nullptr); }},
      {"child-without-variables", [](const Lines& words) { return start(words, 0, L"ONLY=this\0"); }},
      {"unseen-child", [](const Lines& words) { return start(words, 0, nullptr, true); }},
      {"shell", [](const Lines& words) { return _wsystem(os::wide(join(words, " ")).c_str()); }},
      {"status", [](const Lines& words) { return std::stoi(words.at(0)); }},
      {"echo", echo},
  };
  Lines words;
  for (int i = 2; i < count; ++i) words.push_back(os::narrow(given[i]));
  return count > 1 && ways.contains(os::narrow(given[1])) ? ways.at(os::narrow(given[1]))(words) : 2;
}
