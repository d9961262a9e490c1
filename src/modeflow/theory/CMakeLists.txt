find_package(Boost 1.74 REQUIRED CONFIG)
modeflow_folder(theory PUBLIC modeflow::model PRIVATE Boost::headers)
