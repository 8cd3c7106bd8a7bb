if(TARGET assay_cuda_headers)
  set(recorded_answers TEST_USES assay_conformance)
else()
  set(recorded_answers EXCLUDE "_test\\.cpp$")
endif()
assay_folder(symbolic USES assay_device assay_ptx assay_terms ${recorded_answers})
# A proof runs millions of instructions.
target_compile_options(assay_symbolic PRIVATE -O2)
