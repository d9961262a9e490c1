find_package(benchmark REQUIRED)
modeflow_folder(bench PUBLIC modeflow::reports PRIVATE benchmark::benchmark TEST_LABEL suite)
