# meson setup build && meson install -C build
# subprojects/dftracer is a link to the kit's meson folder; in your own project, dft-probe vendor
# fills it.
project('greet', 'c', meson_version: '>=0.58')

subproject('dftracer')
executable('greet', 'greet.c', dependencies: dependency('dftracer-annotations'), install: true)
