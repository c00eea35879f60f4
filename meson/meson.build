# The subproject behind dependency('dftracer') and dependency('dftracer-annotations').
# Part of dftracer-kit. SPDX-License-Identifier: MIT
project('dftracer', license: 'MIT', meson_version: '>=0.58')

fs = import('fs')

# Vendored below this folder, or in the kit that this folder is a link into.
resolver = meson.current_source_dir() / 'dftracer-kit/scripts/dft-config'
if not fs.is_file(resolver)
  resolver = run_command('sh', '-c', 'cd -P "$1"/.. && pwd', 'sh', meson.current_source_dir(),
                         check: true).stdout().strip() / 'scripts/dft-config'
endif

root = get_option('DFTRACER_ROOT')
top = meson.global_source_root()
# A reconfigure may come from a shell with no venv, so a finished build folder keeps its install.
previous = run_command('sh', '-c', '[ -f "$0/build.ninja" ] && cat "$1"/taken', meson.global_build_root(),
                       meson.current_build_dir(), check: false).stdout()
# From the top of the project, so that a relative root means what the user expects.
command = ['sh', '-c', 'cd "$0" && exec sh "$@"', top, resolver]
arguments = [
  '--describe', '--project', top, '--work-dir', meson.current_build_dir(), '--previous', previous,
  '--root', get_option('tracing').disabled() ? 'no' : root,
  '--prefix-path', ':'.join(get_option('cmake_prefix_path')),
]
rpath = get_option('DFTRACER_RPATH')

result = run_command(command, arguments, env: rpath == 'yes' ? {} : {'DFTRACER_RPATH': rpath}, check: false)
assert(result.stdout() != '', 'dft-config failed: ' + result.stderr())
if result.stderr() != ''
  warning(result.stderr())
endif
answer = {}
foreach line : result.stdout().strip().split('\n')
  key = line.split('=')[0]
  answer += {key: answer.get(key, []) + [('\n' + line).split('\n' + key + '=')[1]]}
endforeach

fault = ''
if 'error' in answer
  fault = '\n  '.join(['[@0@] @1@'.format(answer['error'][0], answer['message'][0])] + answer.get('evidence', []) +
                      ['help: ' + answer['help'][0]])
else
  # The library and its rpath must share link_args, or Meson removes the rpath at install time.
  link_args = answer.get('ldflag', []) + answer['lib']
  add_languages('c', native: false)
  compiler = meson.get_compiler('c')
  program = '#include "@0@"'.format(answer['link_test'][0])
  advice = '\n  help: see meson-log.txt, or run dft-probe --root "@0@"'.format(answer['location'][0])
  if not compiler.links(program, args: answer['cflag'] + link_args, name: 'DFTracer')
    fault = '[link-failed] a program cannot be linked with ' + answer['core'][0] + advice
  elif not meson.can_run_host_binaries()
    message('run test skipped: cross-compiling with no exe_wrapper')
  elif 'ldflag' not in answer
    message('run test skipped: there is no rpath')
  else
    trial = compiler.run(program, args: answer['cflag'] + link_args + ['-Wl,-z,now'], name: 'DFTracer')
    if trial.returncode() != 0
      fault = '[link-failed] a program linked with @0@ fails: @1@@2@'.format(answer['core'][0], trial.stdout(),
                                                                           trial.stderr()) + advice
    endif
  endif
endif

# The headers are copied into the build folder. As an include_directories object they stay out of a library's generated
# .pc file, and the library can install them.
headers = fault == '' ? 'headers-' + answer['release_tag'][0] : 'headers-off'
run_command(command, '--root', fault == '' ? answer['prefix'][0] : 'no', '--optional',
            '--copy-headers', meson.current_build_dir() / headers, check: true)
variables = {'headers': meson.current_build_dir() / headers}

if fault == ''
  if 'wheel_rpath' in answer
    link_args = ['-Wl,-rpath,' + ':'.join(answer['wheel_rpath'])] + answer['lib']
  endif
  variables += {'preload': answer['preload'][0] == '' ? 'none' : answer['preload'][0]}
  dftracer = declare_dependency(include_directories: include_directories(headers), link_args: link_args,
                                version: answer['version'][0], variables: variables)
  annotations = dftracer
  # Meson reconfigures when a file named in a command changes or goes.
  run_command('sh', '-c', 'printf %s "$1" >"$0"/taken', meson.current_build_dir(), root == '' ? answer['prefix'][0] : '',
              answer['watch'], check: true)
  summary('DFTracer', '@0@ in @1@'.format(answer['version'][0], answer['location'][0]))
else
  switched_off = answer.get('error', []) == ['switched-off']
  if get_option('tracing').enabled() or (answer['named'] == ['yes'] and not switched_off)
    error(fault)
  endif
  message(fault)
  dftracer = dependency('', required: false)
  annotations = declare_dependency(include_directories: include_directories(headers), variables: variables)
  summary('DFTracer', 'off: annotations compile to nothing')
endif
meson.override_dependency('dftracer', dftracer)
meson.override_dependency('dftracer-annotations', annotations)
