# One library and one test program for each source folder.

function(assay_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${ASSAY_WARNINGS_AS_ERRORS}>:-Werror>)
  # A unity build takes a whole folder, so that no clash of names depends on how files are batched.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Gives a target an include root that holds its own folder alone. Including a header of a folder
# that it does not link is then a compile error, which keeps the layering true.
function(assay_expose_folder target scope)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${root}>)
endfunction()

# assay_folder(NAME [USES targets] [TEST_USES targets] [EXCLUDE regex])
# Makes assay_NAME from the .cpp files below this folder, and NAME_test from the *_test.cpp files.
# main.cpp, *_main.cpp and *_fuzzer.cpp belong to programs that the folder declares itself.
function(assay_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "USES;TEST_USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "(^|/)testdata/|(^|[/_])main\\.cpp$|_fuzzer\\.cpp$")
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")

  add_library(assay_${name} STATIC ${sources})
  target_link_libraries(assay_${name} PUBLIC ${arg_USES})
  assay_expose_folder(assay_${name} PUBLIC)
  assay_set_warnings(assay_${name})
  if(tests)
    assay_test(${name} SOURCES ${tests} USES assay_${name} ${arg_TEST_USES})
  endif()
endfunction()

# assay_test(NAME SOURCES files USES targets)
function(assay_test name)
  if(NOT ASSAY_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gmock_main)
  target_compile_definitions(${name}_test PRIVATE ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             ASSAY_BINARY_DIR="${PROJECT_BINARY_DIR}")
  # Test bodies cost more to optimise than to run.
  target_compile_options(${name}_test PRIVATE -O0)
  assay_set_warnings(${name}_test)
  include(GoogleTest)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT ASSAY_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
endfunction()
