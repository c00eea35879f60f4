# subprojects/dftracer is a link to the kit's meson folder.
project('greet', 'c', meson_version: '>=0.56')

subproject('dftracer')
executable('greet', 'greet.c', dependencies: dependency('dftracer-annotations'), install: true)
