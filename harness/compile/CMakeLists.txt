# The toolkit under test compiles this source, so the program carries it as text.
set(shim ${CMAKE_CURRENT_SOURCE_DIR}/support/device_properties.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shim})
file(READ ${shim} shim_text)
file(CONFIGURE OUTPUT device_properties.inc CONTENT "R\"source(@shim_text@)source\"" @ONLY)

assay_folder(compile USES assay_model assay_ptx OpenSSL::Crypto EXCLUDE ^support/)
target_include_directories(assay_compile PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
