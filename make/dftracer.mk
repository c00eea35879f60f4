# Include this file to add DFTracer, or else the off switch, to CPPFLAGS and LDFLAGS. It needs GNU Make.
# DFTRACER_ROOT and DFTRACER_RPATH may be on make's command line or in the environment.
# In a recipe, "$(DFTRACER_COPY_HEADERS) DIR" makes the include folder that a library installs.
# Part of dftracer-kit. SPDX-License-Identifier: MIT

dftracer_resolver := $(dir $(lastword $(MAKEFILE_LIST)))../scripts/dft-config
dftracer_quoted = '$(subst ','\'',$1)'
dftracer_config = DFTRACER_RPATH=$(call dftracer_quoted,$(DFTRACER_RPATH)) sh $(dftracer_resolver) \
  --root $(call dftracer_quoted,$(DFTRACER_ROOT)) --optional

DFTRACER_CPPFLAGS := $(shell $(dftracer_config) --cflags || echo failed)
DFTRACER_LDFLAGS := $(if $(filter failed,$(DFTRACER_CPPFLAGS)),failed,$(shell $(dftracer_config) --libs || echo failed))
ifeq ($(DFTRACER_LDFLAGS),failed)
  $(error dft-config failed)
endif
DFTRACER_COPY_HEADERS = $(dftracer_config) --copy-headers

override CPPFLAGS += $(DFTRACER_CPPFLAGS)
override LDFLAGS += $(DFTRACER_LDFLAGS)
