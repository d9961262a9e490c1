modeflow_folder(study PUBLIC modeflow::io modeflow::theory modeflow::numerics)
