modeflow_folder(linalg PUBLIC modeflow::base Eigen3::Eigen PkgConfig::modeflow_openblas PRIVATE PkgConfig::modeflow_lapacke)
target_compile_definitions(modeflow_linalg PUBLIC EIGEN_USE_BLAS)
