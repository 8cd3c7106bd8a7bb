# Tests of kernels/ beyond what `assay check` does with the suite itself.
if(NOT ASSAY_CUDA_INCLUDE_DIR)
  return()
endif()

assay_test(suite SOURCES compat_test.cpp variants_test.cpp USES assay_testing)
if(TARGET suite_test)
  add_dependencies(suite_test assay_reference_compat)
  target_compile_definitions(suite_test PRIVATE ASSAY_CMAKE="${CMAKE_COMMAND}"
                             ASSAY_NVCC="${ASSAY_NVCC}")
endif()
