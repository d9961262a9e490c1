modeflow_folder(base PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS MODEFLOW_VERSION="${PROJECT_VERSION}")
