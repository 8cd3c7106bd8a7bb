assay_folder(emulator USES assay_device assay_ptx)
# Lane loops must be vectorised and unrolled in every kind of build, and floating-point operations
# never fused. Clang's tools read GCC's command line too, and know nothing of -fpeel-loops.
target_compile_options(assay_emulator PRIVATE -O2 -ftree-vectorize -ffp-contract=off
                       "$<$<CXX_COMPILER_ID:GNU>:-fpeel-loops;-Wno-ignored-optimization-argument>"
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# Its many small files share the same heavy headers, so they compile far quicker together.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(assay_emulator PROPERTIES UNITY_BUILD ON)
  if(TARGET emulator_test)
    set_target_properties(emulator_test PROPERTIES UNITY_BUILD ON)
  endif()
endif()

# Shortcuts have a copy for each vector unit.
if(TARGET emulator_test)
  foreach(unit baseline avx2)
    add_test(NAME emulator.shortcuts_on_${unit} COMMAND emulator_test --gtest_filter=Shortcuts.*)
    set_tests_properties(emulator.shortcuts_on_${unit} PROPERTIES ENVIRONMENT ASSAY_VECTOR_UNIT=${unit})
  endforeach()
endif()
