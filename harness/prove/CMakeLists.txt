assay_folder(prove USES assay_check TEST_USES assay_e2e)
