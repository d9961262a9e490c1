modeflow_folder(reports PUBLIC modeflow::validation nlohmann_json::nlohmann_json)
