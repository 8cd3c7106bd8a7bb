assay_folder(check USES assay_diagnose assay_volume TEST_USES assay_e2e)
