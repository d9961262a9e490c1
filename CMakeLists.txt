cmake_minimum_required(VERSION 3.22)
project(modeflow VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "The theory of how deep linear networks learn, checked against simulation")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" modeflow_is_top_level)
option(MODEFLOW_TESTS "Build the tests" ${modeflow_is_top_level})
option(MODEFLOW_BENCH "Build `modeflow bench`" ${modeflow_is_top_level})
option(MODEFLOW_WERROR "Treat warnings as errors" OFF)
option(MODEFLOW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(modeflow_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

if(MODEFLOW_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  add_custom_target(unit_tests)
  add_subdirectory(src/modeflow/testing)
endif()

# In the order of use: a folder needs only those before it.
foreach(folder base linalg model io theory numerics study validation reports)
  add_subdirectory(src/modeflow/${folder})
endforeach()
if(MODEFLOW_BENCH)
  add_subdirectory(src/modeflow/bench)
endif()
add_subdirectory(src/modeflow/cli)
