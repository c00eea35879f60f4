# dft-probe install has chosen the HDF5 that goes with the MPI, and has put its headers in the
# compiler's flags.
#
# The wrappers refer to HDF5 only weakly, and use the program's. So a core with MPI does not link
# it, and programs that have no HDF5 or another one load nothing more. A core without MPI does: it
# is preloaded only into programs that share a library with it.
set(HDF5_FOUND FALSE)
if(DFT_HDF5_LIBRARY)
  set(HDF5_FOUND TRUE)
  if(NOT TARGET HDF5::HDF5)
    add_library(HDF5::HDF5 INTERFACE IMPORTED)
    if(NOT DFT_WITH_MPI)
      target_link_libraries(HDF5::HDF5 INTERFACE
        "-Wl,--push-state,--no-as-needed,${DFT_HDF5_LIBRARY},--pop-state")
    endif()
  endif()
endif()
