assay_folder(terms USES assay_base)
# A proof makes millions of terms.
target_compile_options(assay_terms PRIVATE -O2)
