modeflow_folder(io PUBLIC modeflow::model)
