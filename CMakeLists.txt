cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Checks CUDA kernels bit for bit on every compute capability")

include(CMakeDependentOption)
set(ASSAY_PROGRAM "" CACHE FILEPATH "An assay program to use, so that this build need not make one")
cmake_dependent_option(ASSAY_BUILD_PROGRAM "Build the assay program, not only the references" ON
                       "NOT ASSAY_PROGRAM" OFF)
option(ASSAY_INSTALL "Add the rules that install and package assay" ${PROJECT_IS_TOP_LEVEL})
option(ASSAY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ASSAY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(ASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(ASSAY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

add_subdirectory(reference)
if(ASSAY_BUILD_PROGRAM)
  # The program finds its suite and vectors in the same way here as when it is installed.
  set(data_folder ${PROJECT_BINARY_DIR}/share/assay)
  file(REMOVE_RECURSE ${data_folder})
  file(MAKE_DIRECTORY ${data_folder})
  foreach(folder kernels reference vectors sdk/include harness/compile/support/portable
                 harness/compile/support/removed)
    cmake_path(GET folder FILENAME name)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${data_folder}/${name} SYMBOLIC)
  endforeach()
  add_subdirectory(harness)
  add_subdirectory(examples/programs)
  add_executable(assay::program ALIAS assay)
elseif(ASSAY_PROGRAM)
  add_executable(assay::program IMPORTED GLOBAL)
  set_target_properties(assay::program PROPERTIES IMPORTED_LOCATION ${ASSAY_PROGRAM})
endif()
add_subdirectory(sdk/googletest)

if(ASSAY_INSTALL)
  add_subdirectory(sdk/packaging)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  # What find_package(assay) gives, for FetchContent and add_subdirectory.
  include(sdk/packaging/cmake/AssayCheck.cmake)
  include(sdk/packaging/cmake/AssayCudaInterfaces.cmake)
  _assay_add_cuda_interfaces(${PROJECT_SOURCE_DIR})
endif()
