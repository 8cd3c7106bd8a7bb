# Each folder's own CMakeLists.txt says which others it may use.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH name)
  add_subdirectory(${name})
endforeach()

# These mostly wait for other processes, and would take longer to optimise than they ever run.
foreach(name bench check cli compile conformance diagnose execute gpu mutate plan prove report runtime
             volume)
  if(TARGET assay_${name})
    target_compile_options(assay_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endforeach()

# With the sanitizers, further optimisation costs more in compiling than it saves in the tests.
if(ASSAY_SANITIZE OR ASSAY_SANITIZE_THREADS)
  foreach(name emulator observers)
    target_compile_options(assay_${name} PRIVATE -O1)
  endforeach()
endif()
