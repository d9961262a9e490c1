modeflow_folder(validation PUBLIC modeflow::study TEST_LABEL suite)
