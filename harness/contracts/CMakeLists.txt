assay_folder(contracts USES assay_model assay_reference OpenSSL::Crypto assay_sodium
             Threads::Threads)
