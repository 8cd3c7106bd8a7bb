assay_folder(volume USES assay_diagnose)
