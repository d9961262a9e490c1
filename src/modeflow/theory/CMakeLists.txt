find_package(Boost 1.74 REQUIRED CONFIG)
modeflow_folder(theory PUBLIC modeflow::model PRIVATE $<BUILD_INTERFACE:Boost::headers>)
