# Include this file in a GNU Makefile to add DFTracer, or the off switch, to CPPFLAGS and LDFLAGS.
# DFTRACER_ROOT and DFTRACER_RPATH may be on make's command line or in the environment.
# In a recipe, "$(DFTRACER_COPY_HEADERS) DIR" makes the include folder that a library installs.
# Part of dftracer-kit. SPDX-License-Identifier: MIT

dftracer_resolver := $(dir $(lastword $(MAKEFILE_LIST)))../scripts/dft-config
dftracer_quoted = '$(subst ','\'',$1)'
dftracer_config = DFTRACER_RPATH=$(call dftracer_quoted,$(DFTRACER_RPATH)) sh $(dftracer_resolver) \
  --root $(call dftracer_quoted,$(DFTRACER_ROOT)) --optional

# make ignores the exit status of $(shell), and .SHELLSTATUS needs GNU Make 4.2. So a query that
# fails gives the word "failed", which stops make.
dftracer_checked = $(if $(filter failed,$1),$(error dft-config failed),$1)
dftracer_ask = $(call dftracer_checked,$(shell $(dftracer_config) $1 || echo failed))

DFTRACER_CPPFLAGS := $(call dftracer_ask,--cflags)
DFTRACER_LDFLAGS := $(call dftracer_ask,--libs)
DFTRACER_COPY_HEADERS = $(dftracer_config) --copy-headers

override CPPFLAGS += $(DFTRACER_CPPFLAGS)
override LDFLAGS += $(DFTRACER_LDFLAGS)
