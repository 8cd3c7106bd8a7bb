assay_folder(plan USES assay_execute assay_vectors assay_solve)
