assay_folder(ptx USES assay_model)
