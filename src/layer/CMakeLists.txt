# The two libraries that `watch` puts into a program. Both are embedded in the executable.
add_library(cldiag_preload MODULE preload/exit.c preload/stand_ins.c)
target_link_libraries(cldiag_preload PRIVATE cldiag_headers cldiag_warnings ${CMAKE_DL_LIBS})
# Its dlsym must reach the real one by a tail call, in every kind of build.
target_compile_options(cldiag_preload PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
set_target_properties(cldiag_preload PROPERTIES C_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cldiag_embed(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp"
             FILES "kernels/oob_write.cl=${PROJECT_SOURCE_DIR}/kernels/oob_write.cl")
add_library(cldiag_layer MODULE ${sources} "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
target_link_libraries(cldiag_layer PRIVATE cldiag_common cldiag_warnings)
target_precompile_headers(cldiag_layer PRIVATE <algorithm> <map> <memory> <mutex> <string> <unordered_map> <vector>
                          <fmt/format.h>)
target_link_options(cldiag_layer PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:-z,nodelete $<$<NOT:$<CONFIG:Debug>>:-s>)
cldiag_own_runtime(cldiag_layer)
cldiag_sanitize(cldiag_layer)

# libbacktrace comes with GCC on Debian and Ubuntu. Without it, call sites have no file and line.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE archive
                OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(compiler_folder "${archive}" DIRECTORY)
find_file(CLDIAG_BACKTRACE_HEADER backtrace.h HINTS "${compiler_folder}/include")
if(EXISTS "${archive}" AND CLDIAG_BACKTRACE_HEADER)
  # Copied, because GCC's other headers in that folder do not suit other tools.
  configure_file("${CLDIAG_BACKTRACE_HEADER}" backtrace/backtrace.h COPYONLY)
  target_include_directories(cldiag_layer SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/backtrace")
  target_compile_definitions(cldiag_layer PRIVATE CLDIAG_BACKTRACE)
  target_link_libraries(cldiag_layer PRIVATE "${archive}")
else()
  message(WARNING "libbacktrace was not found: `cldiag watch` will name call sites without file and line.")
endif()
