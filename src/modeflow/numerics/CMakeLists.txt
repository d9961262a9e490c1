find_package(hwy REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
modeflow_folder(numerics PUBLIC modeflow::model PRIVATE hwy::hwy Boost::headers TEST_LIBRARIES hwy::hwy)
