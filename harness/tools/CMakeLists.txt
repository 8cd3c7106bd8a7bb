assay_folder(tools USES assay_engine assay_report TEST_USES assay_testing)
