modeflow_folder(model PUBLIC modeflow::linalg)
