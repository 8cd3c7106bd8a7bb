assay_folder(emulator USES assay_device assay_ptx)
# Lane loops must be vectorised in every kind of build, and never fused into other arithmetic.
target_compile_options(assay_emulator PRIVATE -O2 -ftree-vectorize -ffp-contract=off
                       "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>"
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# Its many small files share the same heavy headers, so they compile far quicker together.
set_target_properties(assay_emulator PROPERTIES UNITY_BUILD ON)
if(TARGET emulator_test)
  set_target_properties(emulator_test PROPERTIES UNITY_BUILD ON)
endif()
