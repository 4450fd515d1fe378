# These libraries are used as headers only, so that the executable needs nothing but the C library.
# The OpenCL loader is opened at run time (src/child/loader.cpp).
find_package(Threads REQUIRED)

add_library(cldiag_headers INTERFACE)

function(cldiag_need header package)
  string(MAKE_C_IDENTIFIER "CLDIAG_DIR_${header}" folder)
  find_path(${folder} "${header}" PATH_SUFFIXES utf8cpp)
  if(NOT ${folder})
    message(FATAL_ERROR "<${header}> was not found. On Debian and Ubuntu it is in the package ${package}; "
                        "scripts/install-packages.sh installs everything that the build needs.")
  endif()
  set(found "${${folder}}")
  if(CMAKE_CROSSCOMPILING)
    # The host's C library lies in the same folder, and must stay out of sight.
    string(REGEX REPLACE "/.*" "" library "${header}")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/headers")
    file(CREATE_LINK "${found}/${library}" "${PROJECT_BINARY_DIR}/headers/${library}" SYMBOLIC)
    set(found "${PROJECT_BINARY_DIR}/headers")
  endif()
  target_include_directories(cldiag_headers SYSTEM INTERFACE "${found}")
endfunction()

cldiag_need(CL/cl.h opencl-c-headers)
cldiag_need(CL/opencl.hpp opencl-clhpp-headers)
cldiag_need(CLI/CLI.hpp libcli11-dev)
cldiag_need(fmt/format.h libfmt-dev)
cldiag_need(spdlog/spdlog.h libspdlog-dev)
cldiag_need(nlohmann/json.hpp nlohmann-json3-dev)
cldiag_need(utf8/checked.h libutfcpp-dev)
cldiag_need(cereal/cereal.hpp libcereal-dev)
cldiag_need(xxhash.h libxxhash-dev)

target_compile_definitions(cldiag_headers INTERFACE $<$<PLATFORM_ID:Windows>:NOMINMAX=1>)
target_compile_definitions(cldiag_headers INTERFACE FMT_HEADER_ONLY=1 SPDLOG_FMT_EXTERNAL=1
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS= CL_USE_DEPRECATED_OPENCL_1_2_APIS=)
