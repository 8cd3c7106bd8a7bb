# Support for every folder's tests of the whole program, and those that belong to no one folder.
if(NOT ASSAY_BUILD_TESTS)
  return()
endif()

if(NOT ASSAY_CUDA_INCLUDE_DIR)
  set(without_toolkit EXCLUDE "_test\\.cpp$")
endif()
assay_folder(e2e USES assay_report GTest::gmock ${CMAKE_DL_LIBS} ${without_toolkit})
target_compile_definitions(assay_e2e PRIVATE ASSAY_PROGRAM="${PROJECT_BINARY_DIR}/assay")
target_compile_options(assay_e2e PRIVATE -O0)
if(TARGET e2e_test)
  add_dependencies(e2e_test assay_reference_compat)
  target_compile_definitions(e2e_test PRIVATE ASSAY_CMAKE="${CMAKE_COMMAND}"
                             ASSAY_NVCC="${ASSAY_NVCC}")
endif()

# Deferred, because the programs' folders may be read after this one.
function(assay_e2e_needs_programs)
  foreach(program assay assay-solver assay-worker)
    if(TARGET ${program})
      add_dependencies(assay_e2e ${program})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL assay_e2e_needs_programs)
