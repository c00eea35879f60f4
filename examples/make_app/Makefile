# make [DFTRACER_ROOT=DIR]
# Needs dft-config on PATH.
PREFIX = /usr/local

include $(or $(shell dft-config --makefile),$(error dft-config failed))

greet: greet.c

install: greet
	install -D greet "$(DESTDIR)$(PREFIX)/bin/greet"

.PHONY: install
