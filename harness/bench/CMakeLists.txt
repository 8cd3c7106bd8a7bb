assay_folder(bench USES assay_engine assay_report TEST_USES assay_testing)
