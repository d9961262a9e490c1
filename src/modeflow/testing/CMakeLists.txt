file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(modeflow_testing STATIC ${sources})
modeflow_compile_options(modeflow_testing)
target_link_libraries(modeflow_testing PUBLIC modeflow::model GTest::gmock GTest::gtest GTest::gtest_main)
