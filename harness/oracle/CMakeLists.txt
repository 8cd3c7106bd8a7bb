if(NOT TARGET assay_cuda_headers)
  return()
endif()

assay_folder(oracle USES assay_emulator assay_gpu)

add_executable(assay-oracle main.cpp)
target_link_libraries(assay-oracle PRIVATE assay_oracle)
set_target_properties(assay-oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
assay_set_warnings(assay-oracle)
