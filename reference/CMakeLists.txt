# The portable references, and the C functions of compat/. They need the standard library alone, so
# this folder also builds by itself or through add_subdirectory.
cmake_minimum_required(VERSION 3.22)

if(COMMAND assay_folder)
  assay_folder(reference EXCLUDE "^compat/[a-z_]*gold\\.cpp$"
               TEST_USES assay_reference_compat assay_sodium)
else()
  project(assay_reference LANGUAGES CXX)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_library(assay_reference STATIC ${sources})
  target_include_directories(assay_reference INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
endif()
add_library(assay::reference ALIAS assay_reference)
target_compile_features(assay_reference PUBLIC cxx_std_20)
# Every check waits for the references, so they are optimised in any build.
target_compile_options(assay_reference PRIVATE -O2)

add_library(assay_reference_compat STATIC compat/scan_gold.cpp compat/scrypt_gold.cpp)
add_library(assay::reference_compat ALIAS assay_reference_compat)
target_link_libraries(assay_reference_compat PUBLIC assay_reference)
