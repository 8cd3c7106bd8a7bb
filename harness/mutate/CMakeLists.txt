assay_folder(mutate USES assay_prove TEST_USES assay_e2e)
