if(NOT TARGET assay_cuda_headers)
  return()
endif()

assay_folder(worker USES assay_runtime assay_gpu assay_emulator assay_observers assay_symbolic)

add_executable(assay-worker main.cpp)
# Only the user's library calls the listed functions, so all must be kept, and they alone exported:
# any other symbol of ours could take the place of one of the user's.
target_link_libraries(assay-worker PRIVATE -Wl,--whole-archive assay_worker assay_runtime
                      -Wl,--no-whole-archive)
target_link_options(assay-worker PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
set_target_properties(assay-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
assay_set_warnings(assay-worker)
