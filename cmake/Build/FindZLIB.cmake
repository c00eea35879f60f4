# dft-probe install has seen that the compiler finds zlib. A search would miss one that comes
# through CPATH.
set(ZLIB_FOUND TRUE)
set(ZLIB_LIBRARIES z)
