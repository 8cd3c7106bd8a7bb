assay_folder(report USES assay_model)
