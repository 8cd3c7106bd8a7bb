assay_folder(vectors USES assay_contracts)
