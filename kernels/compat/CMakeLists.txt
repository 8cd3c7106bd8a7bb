# The C interfaces of the CUDA scan sample and of CudaMiner, as static libraries. This folder needs
# a CUDA compiler and nothing else, so it also builds by itself or through add_subdirectory.
cmake_minimum_required(VERSION 3.22)
project(assay_kernels_compat LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA compiler: not building assay::scan and assay::cudaminer")
  return()
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

foreach(name scan cudaminer)
  add_library(assay_${name} STATIC ${name}.cu)
  add_library(assay::${name} ALIAS assay_${name})
  set_target_properties(assay_${name} PROPERTIES CUDA_STANDARD 17 UNITY_BUILD OFF)
  target_include_directories(assay_${name} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
  # Named here so that a program in plain C needs to know nothing about CUDA.
  target_link_libraries(assay_${name} PUBLIC CUDA::cudart_static stdc++)
endforeach()
