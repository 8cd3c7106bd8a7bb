add_library(assay_device INTERFACE)
target_link_libraries(assay_device INTERFACE assay_model)
assay_expose_folder(assay_device INTERFACE)

if(TARGET assay_cuda_headers)
  assay_folder(gpu USES assay_device)
  target_link_libraries(assay_gpu PRIVATE assay_cuda_headers ${CMAKE_DL_LIBS})
endif()
