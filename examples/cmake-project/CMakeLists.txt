# A program that uses modeflow: an installed one, or with -DMODEFLOW_REPOSITORY=URL one that is fetched and built.
cmake_minimum_required(VERSION 3.22)
project(learn LANGUAGES CXX)

if(MODEFLOW_REPOSITORY)
  include(FetchContent)
  set(MODEFLOW_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(modeflow GIT_REPOSITORY ${MODEFLOW_REPOSITORY} GIT_TAG ${MODEFLOW_TAG})
  FetchContent_MakeAvailable(modeflow)
else()
  find_package(modeflow 0.1 REQUIRED)
endif()

add_executable(learn learn.cpp)
target_link_libraries(learn PRIVATE modeflow::modeflow)
