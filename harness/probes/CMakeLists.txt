assay_folder(probes USES assay_engine assay_ptx TEST_USES assay_testing)
# First divergence looks up millions of values while the user waits.
target_compile_options(assay_probes PRIVATE -O1)
