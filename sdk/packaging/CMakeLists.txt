# The installation, and the packages made of it. The program finds its worker and data from its own
# place, so bin, libexec and share are not the packager's to rename.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
set(not_tests PATTERN "*_test.*" EXCLUDE PATTERN testdata EXCLUDE)

# Installs a library that users link, as assay::NAME.
function(assay_install_library target include_folder)
  string(REPLACE assay_ "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT assay INCLUDES DESTINATION ${include_folder})
  add_dependencies(assay_installed_files ${target})
endfunction()

add_custom_target(assay_installed_files ALL)

assay_install_library(assay_reference ${CMAKE_INSTALL_INCLUDEDIR}/assay)
assay_install_library(assay_reference_compat ${CMAKE_INSTALL_INCLUDEDIR}/assay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/sdk/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/reference DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/assay
        FILES_MATCHING PATTERN "*.h" ${not_tests})
if(TARGET assay_gtest)
  assay_install_library(assay_gtest ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ${PROJECT_SOURCE_DIR}/sdk/googletest/assay/gtest.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/assay)
endif()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/vectors ${PROJECT_SOURCE_DIR}/examples
                  ${PROJECT_SOURCE_DIR}/sdk/include ${PROJECT_SOURCE_DIR}/harness/compile/support/removed
                  ${PROJECT_SOURCE_DIR}/reference ${PROJECT_SOURCE_DIR}/harness/compile/support/portable
        DESTINATION share/assay USE_SOURCE_PERMISSIONS ${not_tests})
install(FILES ${PROJECT_SOURCE_DIR}/harness/report/report.schema.json DESTINATION share/assay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/ci/templates DESTINATION share/assay/ci USE_SOURCE_PERMISSIONS ${not_tests})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

if(TARGET assay)
  set_target_properties(assay PROPERTIES EXPORT_NAME program)
  install(TARGETS assay EXPORT assay DESTINATION bin)
  add_custom_command(OUTPUT assay.1 assay.bash DEPENDS assay
                     COMMAND assay manual > assay.1 COMMAND assay completion bash > assay.bash)
  add_custom_target(assay_help_files DEPENDS assay.1 assay.bash)
  add_dependencies(assay_installed_files assay_help_files)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay.bash
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME assay)
endif()
foreach(program assay-worker assay-solver)
  if(TARGET ${program})
    install(TARGETS ${program} DESTINATION libexec/assay)
    add_dependencies(assay_installed_files ${program})
  endif()
endforeach()

configure_package_config_file(cmake/assay-config.cmake.in assay-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT assay FILE assay-targets.cmake NAMESPACE assay:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/assay-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/assay-config-version.cmake
              cmake/AssayCheck.cmake cmake/AssayCudaInterfaces.cmake cmake/AssayRunCheck.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME assay-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The assay project" CACHE STRING "Who maintains the package")
set(CPACK_PACKAGE_VENDOR "The assay project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "With references, test vectors, a suite of kernels and a PTX emulator.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # which names Z3, for assay-solver
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, clang (>= 1:14), llvm (>= 1:14)")
include(CPack)

if(TARGET assay_e2e AND ASSAY_NVCC)
  assay_test(packaging SOURCES package_test.cpp templates_test.cpp USES assay_e2e)
  target_compile_definitions(packaging_test PRIVATE ASSAY_CMAKE="${CMAKE_COMMAND}" ASSAY_NVCC="${ASSAY_NVCC}"
                             ASSAY_CPACK="${CMAKE_CPACK_COMMAND}" ASSAY_CTEST="${CMAKE_CTEST_COMMAND}")
  add_dependencies(packaging_test assay_installed_files)
endif()
