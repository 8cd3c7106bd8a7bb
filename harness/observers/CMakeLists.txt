assay_folder(observers USES assay_emulator)
# Every load and store of every kernel passes through here.
target_compile_options(assay_observers PRIVATE -O3)
