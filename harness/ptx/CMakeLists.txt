assay_folder(ptx USES assay_model)
# Every run reads PTX, and a module of CUB has megabytes of it.
target_compile_options(assay_ptx PRIVATE -O1)
