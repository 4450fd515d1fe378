include(GNUInstallDirs)

install(TARGETS cldiag)
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/cldiag")
configure_package_config_file(cmake/cldiag-config.cmake.in cldiag-config.cmake INSTALL_DESTINATION "${package_folder}"
                              PATH_VARS CMAKE_INSTALL_BINDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(cldiag-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/cldiag-config.cmake" "${PROJECT_BINARY_DIR}/cldiag-config-version.cmake"
        DESTINATION "${package_folder}")
install(FILES README.md CHANGELOG.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" PATTERN "*.1" EXCLUDE)

# The executable holds these libraries' code, so their notices go with it where the system has them.
foreach(package libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libutfcpp-dev libcereal-dev
                libxxhash-dev libzstd-dev opencl-clhpp-headers)
  if(EXISTS "/usr/share/doc/${package}/copyright")
    file(REAL_PATH "/usr/share/doc/${package}/copyright" notice)
    install(FILES "${notice}" RENAME ${package} DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices")
  endif()
endforeach()

set(CPACK_PACKAGE_CONTACT "The cldiag authors")
set(CPACK_STRIP_FILES ON)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
else()
  install(FILES LICENSE RENAME copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}")
  configure_file(docs/cldiag.1 cldiag.1 COPYONLY)
  execute_process(COMMAND gzip -9nf cldiag.1 WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  install(FILES "${PROJECT_BINARY_DIR}/cldiag.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES scripts/completion/cldiag.bash RENAME cldiag
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  # Debian's zsh looks in vendor-completions under /usr, and in site-functions under /usr/local.
  foreach(folder site-functions vendor-completions)
    install(FILES scripts/completion/cldiag.zsh RENAME _cldiag DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}")
  endforeach()

  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang (>= 1:14), spirv-tools")
  # Only suggested: one more driver would change the very machine that is to be diagnosed.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, cvise")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs reproducers on OpenCL drivers, watches a program down to the kernel's
source line, explains logs and writes reports for driver bug tickets.")
endif()
include(CPack)
