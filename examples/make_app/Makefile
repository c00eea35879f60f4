# make [DFTRACER_ROOT=DIR]
# Needs dft-config on PATH. Without --optional, a missing DFTracer is an error.
PREFIX = /usr/local

DFTRACER_FLAGS := $(shell dft-config --root '$(DFTRACER_ROOT)' --optional --cflags --libs || echo failed)
ifeq ($(DFTRACER_FLAGS),failed)
  $(error dft-config failed)
endif

greet: greet.c
	$(CC) $(DFTRACER_FLAGS) $(CFLAGS) $(LDFLAGS) greet.c -o $@

install: greet
	install -D greet "$(DESTDIR)$(PREFIX)/bin/greet"

.PHONY: install
