# The readers under libFuzzer and the sanitizers. Clang builds them, whichever compiler builds the rest.
find_program(ASSAY_CLANG clang++)
if(ASSAY_CLANG)
  execute_process(COMMAND ${ASSAY_CLANG} -print-runtime-dir OUTPUT_VARIABLE runtime_folder
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(GLOB fuzzer_library ${runtime_folder}/libclang_rt.fuzzer*.a)
endif()
if(NOT fuzzer_library)
  add_test(NAME vectors.fuzz COMMAND ${CMAKE_COMMAND} -E echo "skipped: this needs clang++ and libFuzzer")
  set_tests_properties(vectors.fuzz PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

file(GLOB fuzzed CONFIGURE_DEPENDS read/*.cpp algorithms.cpp vector_file.cpp tests/read_fuzzer.cpp)
list(TRANSFORM fuzzed REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
string(JOIN "" unit ${lines})
file(CONFIGURE OUTPUT fuzzed.cpp CONTENT "${unit}" @ONLY)

set(libraries assay_vectors assay_contracts assay_reference assay_model)
list(TRANSFORM libraries REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
add_custom_command(
  OUTPUT read_fuzzer
  COMMAND ${ASSAY_CLANG} -std=c++20 -gline-tables-only -D_GLIBCXX_ASSERTIONS
          -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all
          -I${PROJECT_SOURCE_DIR} fuzzed.cpp ${archives} $<TARGET_FILE:fmt::fmt>
          $<TARGET_FILE:OpenSSL::Crypto> ${ASSAY_SODIUM_LIBRARY} -o read_fuzzer
  DEPENDS ${fuzzed} ${libraries}
  COMMENT "Building the vector readers' fuzzer"
  VERBATIM)
add_custom_target(vectors_fuzzer ALL DEPENDS read_fuzzer)

# What a run finds goes to its first folder, so each starts with an empty one and repeats exactly.
add_test(NAME vectors.fuzz
         COMMAND bash -c "rm -rf corpus && mkdir corpus && exec \"$@\"" fuzz ./read_fuzzer -seed=1
                 -runs=2000 -max_len=2048 corpus ${CMAKE_CURRENT_SOURCE_DIR}/testdata)
