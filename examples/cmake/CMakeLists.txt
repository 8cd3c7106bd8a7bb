# A project that checks its kernel with assay, found installed or fetched from -DASSAY_GIT_URL=...
cmake_minimum_required(VERSION 3.22)
project(my_kernels LANGUAGES C CXX)
enable_testing()

if(ASSAY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(assay GIT_REPOSITORY ${ASSAY_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(assay)
else()
  find_package(assay 0.1 REQUIRED)
endif()

# The check compiles scan.cu with this target's include paths and definitions.
set(FIRST_SUM 0 CACHE STRING "Anything but 0 plants a fault")
add_library(my_settings INTERFACE)
target_include_directories(my_settings INTERFACE include)
target_compile_definitions(my_settings INTERFACE $<$<COMPILE_LANGUAGE:CXX,CUDA>:FIRST_SUM=${FIRST_SUM}>)
assay_add_check(NAME scan SOURCES scan.cu TARGET my_settings OPTIONS --depth quick --cc 90)

# The references and the C interfaces are ordinary libraries.
add_executable(host_scan host_scan.c)
target_link_libraries(host_scan PRIVATE assay::reference_compat)
add_test(NAME host_scan COMMAND host_scan)
if(TARGET assay::scan)
  add_executable(device_scan device_scan.c)
  target_link_libraries(device_scan PRIVATE assay::scan)
  add_test(NAME device_scan COMMAND device_scan)
endif()

find_package(GTest REQUIRED)
add_executable(my_tests my_tests.cpp)
target_link_libraries(my_tests PRIVATE assay::gtest assay::reference GTest::gmock_main)
add_test(NAME my_tests COMMAND my_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
