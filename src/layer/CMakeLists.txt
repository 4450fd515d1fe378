# The libraries that `watch` puts into a program. They are embedded in the executable.
if(NOT WIN32)
  file(GLOB sources CONFIGURE_DEPENDS platform/preload/*.c)
  add_library(cldiag_preload MODULE ${sources})
  target_include_directories(cldiag_preload PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(cldiag_preload PRIVATE cldiag_headers cldiag_warnings Threads::Threads ${CMAKE_DL_LIBS})
  # Its dlsym must reach the real one by a tail call, in every kind of build.
  target_compile_options(cldiag_preload PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
  set_target_properties(cldiag_preload PROPERTIES C_VISIBILITY_PRESET hidden)
endif()

# All of the layer but its exports is a library, which unit tests drive without a loader.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/exports.cpp|/platform/(posix|windows)/")
file(GLOB own_side CONFIGURE_DEPENDS platform/${system_side}/*.cpp)
list(APPEND sources ${own_side})
add_library(cldiag_layer_core STATIC ${sources})
target_link_libraries(cldiag_layer_core PUBLIC cldiag_common PRIVATE cldiag_warnings)
cldiag_unite_folders(cldiag_layer_core)
set_target_properties(cldiag_layer_core PROPERTIES POSITION_INDEPENDENT_CODE ON)

cldiag_embed(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp"
             FILES "kernels/oob_write.cl=${PROJECT_SOURCE_DIR}/kernels/oob_write.cl")
add_library(cldiag_layer MODULE entry/exports.cpp "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
target_link_libraries(cldiag_layer PRIVATE cldiag_layer_core cldiag_warnings)
# A sanitizer's report needs the symbols.
if(NOT CLDIAG_SANITIZE)
  target_link_options(cldiag_layer PRIVATE $<$<NOT:$<CONFIG:Debug>>:-s>)
endif()
# This makes a thread_local with a destructor an error of the link. MinGW runs that destructor on freed memory, and on
# any system the program's own destructors may call OpenCL after it.
target_link_options(cldiag_layer PRIVATE LINKER:--wrap=__cxa_thread_atexit)
if(WIN32)
  target_sources(cldiag_layer PRIVATE platform/exports.def)
  target_link_options(cldiag_layer PRIVATE LINKER:--entry=cldiag_entry_point)
else()
  target_link_options(cldiag_layer PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/platform/exports.map"
                      LINKER:-z,nodelete)
  # A function that is missing would otherwise end the user's program at its first call.
  if(NOT CLDIAG_SANITIZE)
    target_link_options(cldiag_layer PRIVATE LINKER:-z,defs)
  endif()
endif()
cldiag_own_runtime(cldiag_layer)
cldiag_sanitize(cldiag_layer_core)
cldiag_sanitize(cldiag_layer)
