# The subproject behind dependency('dftracer') and dependency('dftracer-annotations').
# Part of dftracer-kit. SPDX-License-Identifier: MIT
project('dftracer', license: 'MIT', meson_version: '>=0.58')

fs = import('fs')
here = meson.current_source_dir()
work = meson.current_build_dir()
top = meson.global_source_root()

# ---- Ask the resolver

# It is vendored below this folder, or else it is in the kit that this folder is a link into.
resolver = here / 'dftracer-kit/scripts/dft-config'
if not fs.is_file(resolver)
  kit = run_command('sh', '-c', 'cd -P "$1"/.. && pwd', 'sh', here, check: true).stdout().strip()
  resolver = kit / 'scripts/dft-config'
endif
# It runs at the top of the project, so that a relative root means what the user expects.
dft_config = ['sh', '-c', 'cd "$0" && exec sh "$@"', top, resolver]

root = get_option('DFTRACER_ROOT')
if get_option('tracing').disabled()
  root = 'no'
endif
settings = {}
if get_option('DFTRACER_RPATH') != 'yes'
  settings = {'DFTRACER_RPATH': get_option('DFTRACER_RPATH')}
endif
# A reconfigure may come from a shell with no venv, so a finished build folder keeps its install.
previous = run_command('sh', '-c', '[ -f "$0/build.ninja" ] && cat "$1"/taken',
                       meson.global_build_root(), work, check: false).stdout()

result = run_command(dft_config, '--describe', '--project', top, '--work-dir', work,
                     '--previous', previous, '--root', root,
                     '--prefix-path', ':'.join(get_option('cmake_prefix_path')),
                     env: settings, check: false)
assert(result.stdout() != '', 'dft-config failed: ' + result.stderr())
if result.stderr() != ''
  warning(result.stderr())
endif

# Each key of the answer maps to the list of its values.
answer = {}
foreach line : result.stdout().strip().split('\n')
  key = line.split('=')[0]
  # The newline anchors the split to the start of the line, since a value may hold "=" too.
  value = ('\n' + line).split('\n' + key + '=')[1]
  answer += {key: answer.get(key, []) + [value]}
endforeach

# ---- Test the answer

# This says why DFTracer cannot be used. It stays empty if all is well.
fault = ''
if 'error' in answer
  headline = '[@0@] @1@'.format(answer['error'][0], answer['message'][0])
  fault = '\n  '.join([headline] + answer.get('evidence', []) + ['help: ' + answer['help'][0]])
else
  # The library and its rpath must share link_args, or Meson removes the rpath at install time.
  link_args = answer.get('ldflag', []) + answer['lib']
  test_args = answer['cflag'] + link_args
  program = '#include "@0@"'.format(answer['link_test'][0])
  core = answer['core'][0]
  help = '\n  help: see meson-log.txt, or run dft-probe --root "@0@"'.format(answer['location'][0])

  add_languages('c', native: false)
  compiler = meson.get_compiler('c')
  if not compiler.links(program, args: test_args, name: 'DFTracer')
    fault = '[link-failed] a program cannot be linked with ' + core + help
  elif not meson.can_run_host_binaries()
    message('run test skipped: cross-compiling with no exe_wrapper')
  elif 'ldflag' not in answer
    message('run test skipped: there is no rpath')
  else
    run = compiler.run(program, args: test_args + ['-Wl,-z,now'], name: 'DFTracer')
    if run.returncode() != 0
      output = run.stdout() + run.stderr()
      fault = '[link-failed] a program linked with ' + core + ' fails: ' + output + help
    endif
  endif
endif
found = fault == ''

# ---- Declare the dependencies

# The headers are copied into the build folder. As an include_directories object they stay out of a
# library's generated .pc file, and the library can install them.
if found
  headers = 'headers-' + answer['release_tag'][0]
  headers_root = answer['prefix'][0]
else
  headers = 'headers-off'
  headers_root = 'no'
endif
run_command(dft_config, '--root', headers_root, '--optional', '--copy-headers', work / headers,
            check: true)
includes = include_directories(headers)
variables = {'headers': work / headers}

if found
  if 'wheel_rpath' in answer
    link_args = ['-Wl,-rpath,' + ':'.join(answer['wheel_rpath'])] + answer['lib']
  endif
  preload = answer['preload'][0]
  variables += {'preload': preload == '' ? 'none' : preload}
  dftracer = declare_dependency(include_directories: includes, link_args: link_args,
                                version: answer['version'][0], variables: variables)
  annotations = dftracer

  # This records the install that a search took. The command also names the files to watch, because
  # Meson reconfigures when a file that is named in a command changes or goes.
  taken = root == '' ? answer['prefix'][0] : ''
  run_command('sh', '-c', 'printf %s "$1" >"$0"/taken', work, taken, answer['watch'], check: true)
  summary('DFTracer', '@0@ in @1@'.format(answer['version'][0], answer['location'][0]))
else
  switched_off = answer.get('error', []) == ['switched-off']
  if get_option('tracing').enabled() or (answer['named'] == ['yes'] and not switched_off)
    error(fault)
  endif
  message(fault)
  dftracer = dependency('', required: false)
  annotations = declare_dependency(include_directories: includes, variables: variables)
  summary('DFTracer', 'off: annotations compile to nothing')
endif
meson.override_dependency('dftracer', dftracer)
meson.override_dependency('dftracer-annotations', annotations)
