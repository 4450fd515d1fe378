add_executable(cldiag-instrument instrument.cpp)
target_link_libraries(cldiag-instrument PRIVATE cldiag_core cldiag_warnings)
set_target_properties(cldiag-instrument PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
