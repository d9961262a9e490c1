modeflow_folder(linalg PUBLIC modeflow::base Eigen3::Eigen PkgConfig::openblas PRIVATE PkgConfig::lapacke)
target_compile_definitions(modeflow_linalg PUBLIC EIGEN_USE_BLAS)
