assay_folder(solve USES assay_terms)
