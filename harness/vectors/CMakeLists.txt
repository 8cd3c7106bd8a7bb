assay_folder(vectors USES assay_contracts TEST_USES assay_testing)

if(ASSAY_BUILD_TESTS)
  target_compile_definitions(vectors_test PRIVATE ASSAY_CXX="${CMAKE_CXX_COMPILER}")
  include(tests/fuzzer.cmake)
endif()
