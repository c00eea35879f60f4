# QUERY is dft-config or pkg-config, with its arguments.
install:
	mkdir -p "$(PREFIX)/bin"
	$(CC) $(shell $(QUERY) --cflags) $(CFLAGS) $(LDFLAGS) app.c -o "$(PREFIX)/bin/app_c" \
	  $(shell $(QUERY) --libs) -lz -lzstd -luv
	$(CXX) $(shell $(QUERY) --cflags) $(CXXFLAGS) $(LDFLAGS) app_cxx.cpp -o "$(PREFIX)/bin/app_cxx" \
	  $(shell $(QUERY) --libs) -lz -lzstd -luv
