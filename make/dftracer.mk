# Include this file to add DFTracer, or else the off switch, to CPPFLAGS and LDFLAGS. It needs GNU Make.
# DFTRACER_ROOT and DFTRACER_RPATH may be on make's command line or in the environment.
# Part of dftracer-kit. SPDX-License-Identifier: MIT

dftracer_resolver := $(dir $(lastword $(MAKEFILE_LIST)))../scripts/dft-config
dftracer_quoted = '$(subst ','\'',$1)'
dftracer_flags = $(shell DFTRACER_RPATH=$(call dftracer_quoted,$(DFTRACER_RPATH)) sh $(dftracer_resolver) \
  --root $(call dftracer_quoted,$(DFTRACER_ROOT)) --optional $1 || echo failed)

DFTRACER_CPPFLAGS := $(call dftracer_flags,--cflags)
DFTRACER_LDFLAGS := $(if $(filter failed,$(DFTRACER_CPPFLAGS)),failed,$(call dftracer_flags,--libs))
ifeq ($(DFTRACER_LDFLAGS),failed)
  $(error dft-config failed)
endif

override CPPFLAGS += $(DFTRACER_CPPFLAGS)
override LDFLAGS += $(DFTRACER_LDFLAGS)
