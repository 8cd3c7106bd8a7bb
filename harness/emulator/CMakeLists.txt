assay_folder(emulator USES assay_device assay_ptx)
# Lane loops must be vectorised in every kind of build, and never fused into other arithmetic.
target_compile_options(assay_emulator PRIVATE -O2 -ftree-vectorize -ffp-contract=off
                       $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
