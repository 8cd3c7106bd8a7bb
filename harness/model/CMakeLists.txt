assay_folder(model USES assay_fmt nlohmann_json::nlohmann_json)
