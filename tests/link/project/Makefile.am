bin_PROGRAMS = app_c app_cxx
app_c_SOURCES = app.c
app_cxx_SOURCES = app_cxx.cpp
LDADD = -lz -lzstd -luv
