assay_folder(cli USES assay_bench assay_mutate TEST_USES assay_e2e)
target_link_libraries(assay_cli PRIVATE CLI11::CLI11)
target_compile_definitions(assay_cli PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay_cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
assay_set_warnings(assay)
