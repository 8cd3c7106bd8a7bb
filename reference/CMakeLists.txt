# The portable references. They need the standard library alone.
assay_folder(reference EXCLUDE "^compat/" TEST_USES OpenSSL::Crypto assay_sodium rapidcheck)
add_library(assay::reference ALIAS assay_reference)
target_compile_features(assay_reference PUBLIC cxx_std_20)
# Every check waits for the references, so they are optimised in any build.
target_compile_options(assay_reference PRIVATE -O2)
