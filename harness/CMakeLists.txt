# Each folder's own CMakeLists.txt says which others it may use.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH name)
  add_subdirectory(${name})
endforeach()
