if(WIN32)
  set(system_side windows)
else()
  set(system_side posix)
endif()

# Listed in the order of their dependencies: a folder includes only folders before it.
set(folders base os os/${system_side} evidence system diagnose diagnose/rules reproducers capture recording child supervise
    explain doctor protocol instrument/model instrument/frontend instrument/spirv instrument/analysis instrument/lockstep instrument/checks
    instrument/emit instrument/service watch watch/describe report replay replay/reduce replay/whole_run hunt cli)
if(CLDIAG_FUZZ)
  list(FILTER folders EXCLUDE REGEX "^(instrument|watch|cli|doctor|replay|hunt)")  # The fuzzer reaches none of these.
endif()
list(TRANSFORM folders APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})

file(GLOB texts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels/*.cl"
     "${PROJECT_SOURCE_DIR}/kernels/checks/*"
     reproducers/*.cpp reproducers/standalone/* recording/standalone/* replay/reduce/*.json
     "${PROJECT_SOURCE_DIR}/include/cldiag/reproducers/repro.hpp")
list(FILTER texts EXCLUDE REGEX "/(catalogue|parameters|export).cpp")
file(GLOB_RECURSE defects CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/defects/*")
list(APPEND texts ${defects})
list(JOIN defects "\n" defects)
file(CONFIGURE OUTPUT defects.txt CONTENT "${defects}")
set(embedded "defects=${CMAKE_CURRENT_BINARY_DIR}/defects.txt")
foreach(text IN LISTS texts)
  list(APPEND embedded "${text}=${PROJECT_SOURCE_DIR}/${text}")
endforeach()
# What the layer shares with the executable.
set(common base/build_words.cpp base/clock.cpp base/codes.cpp base/escape.cpp base/image_formats.cpp base/numbers.cpp
    base/spirv.cpp base/symbols.cpp base/text.cpp capture/directives.cpp capture/includes.cpp capture/paths.cpp evidence/capture.cpp os/files.cpp
    os/${system_side}/files.cpp recording/call.cpp recording/data.cpp recording/files.cpp recording/objects.cpp
    recording/signatures.cpp)
file(GLOB protocol CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" protocol/*.cpp)
list(APPEND common ${protocol} os/${system_side}/debugging.cpp os/${system_side}/file_times.cpp
     os/${system_side}/patterns.cpp)
if(WIN32)
  list(APPEND common os/windows/injection.cpp os/windows/library.cpp)
endif()
list(TRANSFORM common PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
list(REMOVE_ITEM sources ${common})
add_library(cldiag_common STATIC ${common})
target_include_directories(cldiag_common PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src"
                           "${PROJECT_SOURCE_DIR}")
target_link_libraries(cldiag_common PUBLIC cldiag_headers Threads::Threads ${CMAKE_DL_LIBS} PRIVATE cldiag_warnings)
set_target_properties(cldiag_common PROPERTIES POSITION_INDEPENDENT_CODE ON)
cldiag_unite_folders(cldiag_common)

# Linked statically, since a shared one in a watched process could take the place of the program's own.
find_library(CLDIAG_ZSTD_LIBRARY libzstd.a)
if(CLDIAG_ZSTD_LIBRARY)
  target_compile_definitions(cldiag_common PRIVATE CLDIAG_ZSTD)
  target_link_libraries(cldiag_common PRIVATE "${CLDIAG_ZSTD_LIBRARY}")
elseif(NOT CMAKE_CROSSCOMPILING)
  message(WARNING "libzstd.a was not found (libzstd-dev): this cldiag will neither write nor read compressed recordings.")
endif()

if(WIN32)
  target_link_libraries(cldiag_common PUBLIC setupapi)
endif()
add_subdirectory(layer)
if(NOT CLDIAG_FUZZ)
  set(libraries cldiag_layer)
  list(APPEND embedded "layer=$<TARGET_FILE:cldiag_layer>")
endif()
if(NOT WIN32 AND NOT CLDIAG_FUZZ)
  list(APPEND libraries cldiag_preload)
  list(APPEND embedded "preload=$<TARGET_FILE:cldiag_preload>")
endif()
if(NOT WIN32)
  # What `doctor` puts into a program. Its dlsym and dlopen must reach the real ones by a tail call in every build.
  add_library(cldiag_first_call MODULE os/posix/first_call.c)
  target_link_libraries(cldiag_first_call PRIVATE cldiag_headers cldiag_warnings ${CMAKE_DL_LIBS})
  target_compile_options(cldiag_first_call PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all -fvisibility=hidden)
  list(APPEND libraries cldiag_first_call)
  list(APPEND embedded "first-call=$<TARGET_FILE:cldiag_first_call>")
endif()
cldiag_embed(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp" FILES ${embedded} DEPENDS ${libraries})

add_library(cldiag_core STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
target_link_libraries(cldiag_core PUBLIC cldiag_common PRIVATE cldiag_warnings)
cldiag_unite_folders(cldiag_core)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS "CLDIAG_VERSION=\"${CLDIAG_VERSION}\"")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 13 sees an overrun that is none where it inlines spdlog's use of fmt.
  set_source_files_properties(base/log.cpp PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overflow")
endif()

if(NOT WIN32)
  # libbacktrace comes with GCC on Debian and Ubuntu. Without it, call sites have no function, file or line.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE archive
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  get_filename_component(compiler_folder "${archive}" DIRECTORY)
  find_file(CLDIAG_BACKTRACE_HEADER backtrace.h HINTS "${compiler_folder}/include")
  if(EXISTS "${archive}" AND CLDIAG_BACKTRACE_HEADER)
    # Copied, because GCC's other headers in that folder do not suit other tools.
    configure_file("${CLDIAG_BACKTRACE_HEADER}" backtrace/backtrace.h COPYONLY)
    target_include_directories(cldiag_core SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/backtrace")
    target_compile_definitions(cldiag_core PRIVATE CLDIAG_BACKTRACE)
    # os/posix/symbols.cpp says why the library gets another list of loaded files.
    set(own_archive "${CMAKE_CURRENT_BINARY_DIR}/backtrace/libbacktrace.a")
    execute_process(COMMAND "${CMAKE_OBJCOPY}" --preserve-dates --redefine-sym dl_iterate_phdr=cldiag_list_only_program
                    "${archive}" "${own_archive}" COMMAND_ERROR_IS_FATAL ANY)
    target_link_libraries(cldiag_core PRIVATE "${own_archive}")
  else()
    message(WARNING "libbacktrace was not found: `cldiag watch` will name call sites only by their address.")
  endif()
endif()

add_executable(cldiag main.cpp)
target_link_libraries(cldiag PRIVATE cldiag_core cldiag_warnings)
cldiag_own_runtime(cldiag)
set_target_properties(cldiag PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
