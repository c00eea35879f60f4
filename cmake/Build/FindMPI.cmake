# dft-probe install compiles with MPI's own wrappers, which need no flags. A search could only find
# another MPI.
foreach(language C CXX)
  set(MPI_${language}_FOUND ${DFT_WITH_MPI})
  if(DFT_WITH_MPI AND NOT TARGET MPI::MPI_${language})
    add_library(MPI::MPI_${language} INTERFACE IMPORTED)
  endif()
endforeach()
set(MPI_FOUND ${DFT_WITH_MPI})
