# modeflow::modeflow: every folder's library, for other projects to link.
add_library(modeflow_library INTERFACE)
add_library(modeflow::modeflow ALIAS modeflow_library)
set_target_properties(modeflow_library PROPERTIES EXPORT_NAME modeflow)
target_link_libraries(modeflow_library INTERFACE modeflow::reports)

# Eigen allocates in another way once flags such as -march=native widen its vectors, and a matrix made by one
# way crashes when it is freed by the other. linalg/matrix.hpp compares its user's alignment with this one.
include(CheckCXXSourceCompiles)
function(modeflow_note_eigen_alignment)
  set(CMAKE_REQUIRED_LIBRARIES Eigen3::Eigen)
  set(CMAKE_REQUIRED_QUIET ON)
  foreach(bytes 16 32 64)
    check_cxx_source_compiles("
      #include <Eigen/src/Core/util/Macros.h>
      #include <Eigen/src/Core/util/ConfigureVectorization.h>
      static_assert(EIGEN_DEFAULT_ALIGN_BYTES == ${bytes}, \"\");
      int main() {}" MODEFLOW_EIGEN_ALIGNS_${bytes})
    if(MODEFLOW_EIGEN_ALIGNS_${bytes})
      target_compile_definitions(modeflow_library INTERFACE MODEFLOW_EIGEN_ALIGNMENT=${bytes})
      break()
    endif()
  endforeach()
endfunction()
modeflow_note_eigen_alignment()
