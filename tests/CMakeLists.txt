add_subdirectory(unit)
if(WIN32)
  add_executable(cldiag_with_event_log "${PROJECT_SOURCE_DIR}/src/main.cpp" simulated/windows/event_log.cpp)
  target_link_libraries(cldiag_with_event_log PRIVATE cldiag_core cldiag_warnings)
  cldiag_own_runtime(cldiag_with_event_log)
  add_subdirectory(simulated/windows)
  add_subdirectory(examples)
  return()
endif()

find_library(OPENCL_LIBRARY OpenCL REQUIRED)
add_library(opencl_program INTERFACE)
target_link_libraries(opencl_program INTERFACE "${OPENCL_LIBRARY}" Threads::Threads cldiag_warnings cldiag_headers)

add_subdirectory(simulated)
add_subdirectory(examples)
add_subdirectory(bench)
add_subdirectory(fuzz)

# Compiled here for the warnings; the tests build it as `export` hands it out.
add_library(standalone_main OBJECT "${PROJECT_SOURCE_DIR}/src/reproducers/standalone/main.cpp")
target_include_directories(standalone_main PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(standalone_main PRIVATE cldiag_headers cldiag_warnings)

add_library(capture_main OBJECT "${PROJECT_SOURCE_DIR}/src/recording/standalone/launch.c")
target_compile_definitions(capture_main PRIVATE PLATFORM="" DEVICE="" TOLERANCE=1e-4 run=catch_crashes)
target_compile_options(capture_main PRIVATE -Wno-unused-function)
target_link_libraries(capture_main PRIVATE cldiag_warnings)

# Distributions install pytest for their own Python, which need not be the first on the path.
find_program(CLDIAG_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name "${suite}" NAME_WE)
  string(REPLACE "test_" "e2e-" name "${name}")
  add_test(NAME ${name} COMMAND "${CLDIAG_PYTHON}" -B -m pytest -q -p no:cacheprovider "${suite}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CLDIAG_BUILD=${PROJECT_BINARY_DIR}" TIMEOUT 1800)
  file(SIZE "${suite}" size)
  set_tests_properties(${name} PROPERTIES COST ${size})  # The long ones start first.
endforeach()
