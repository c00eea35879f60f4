project('app', 'c', 'cpp')
subproject('dftracer')
dftracer = dependency('dftracer', version: '>=' + get_option('min_version'))
foreach program, source : {'app_c': 'app.c', 'app_cxx': 'app_cxx.cpp'}
  executable(program, source, dependencies: dftracer, link_args: ['-lz', '-lzstd', '-luv'],
             install: true)
endforeach
