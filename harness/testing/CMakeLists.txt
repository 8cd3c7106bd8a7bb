if(NOT ASSAY_BUILD_TESTS)
  return()
endif()

assay_folder(testing USES assay_report GTest::gmock ${CMAKE_DL_LIBS})
target_compile_definitions(assay_testing PRIVATE ASSAY_PROGRAM="${PROJECT_BINARY_DIR}/assay")
target_compile_options(assay_testing PRIVATE -O0)

# Deferred, because the programs' folders may be read after this one.
function(assay_testing_needs_programs)
  foreach(program assay assay-worker)
    if(TARGET ${program})
      add_dependencies(assay_testing ${program})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL assay_testing_needs_programs)
