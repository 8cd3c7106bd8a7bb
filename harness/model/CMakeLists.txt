assay_folder(model USES fmt::fmt nlohmann_json::nlohmann_json)
