#!/usr/bin/env bats
# A traced program behaves as it does untraced, and its trace is whole however it ends.
# shellcheck disable=SC2016 # Single quotes keep text for inner shells and for the loader.
load guard

calls() { faithful --every-call "$(program cc calls.c -rdynamic)" "$1"; }
signals() { faithful "$(program cc signals.c)" "$1"; }
processes() { faithful "$(program cc processes.c)" "$1"; }

# unsteady SOURCE CASE: for a case that works for a time, not for a count. It runs folded, and with
# every call.
unsteady() {
  local app
  app=$(program cc "$1") || return
  # With the off switch, since DFTracer itself is not safe in a signal handler, even when it is
  # disabled.
  in_folder plain "$(DFTRACER_ROOT=no program cc "$1")" "$2"
  traced --every-call "$app" "$2"
  assert_same_behaviour
  traces bytes | steady >every-call.bytes
  traced "$app" "$2"
  assert_same_behaviour
  traces bytes | steady | diff every-call.bytes -
}

# How each trace ends: the number of a signal, "exit" or "exec".
endings() { query '[.[] | select(.name == "end").args | .signal // .ending] | sort'; }

@test "the program gets the descriptor numbers that it would, and finds no other open" {
  each calls numbers every_number_is_free no_number_is_left standard_descriptors_closed
}

@test "no way of closing or replacing descriptors puts trace data in the program's files" {
  each calls closed_one_by_one closed_in_a_child closed_by_range closed_by_system_call \
    replaced_by_dup2
  faithful --preload sh -c 'exec 3>three 4>four; echo hello >&3; exec 3>&-; cat three >&4'
}

@test "variadic, bad and very long arguments give the same results and errno" {
  each calls variadic_arguments bad_arguments deep_folder environment_cleared
}

@test "the MPI build's own interceptors stay out of the way" {
  use "$PREFIX_IN_PLACE"
  each calls every_number_is_free closed_in_a_child variadic_arguments bad_arguments
  each processes vforks execs by_pthread_exit
  each signals dispositions own_handlers
}

# assert_tracing_ended CAUSE: the program did all its work and succeeded, and only the run failed.
assert_tracing_ended() {
  diff -r -x status plain traced
  assert_equal "$(<traced/status)" 1
  assert_contains "$(<stderr)" 'error[trace-unwritable]'
  assert_contains "$(<stderr)" "$1"
}

@test "a full trace disk ends the tracing, and is named" {
  command=(sh -c '"$0" much_work; echo "status $?"' "$(program cc calls.c -rdynamic)")
  plain "${command[@]}"
  mkdir traces
  # A small disk that only this command sees.
  in_folder traced unshare -rm sh -c 'mount -t tmpfs -o size=16k none ../traces && exec "$@"' sh \
    dft-probe run --out ../traces --every-call -- "${command[@]}"
  assert_tracing_ended 'No space left'
}

@test "a file size limit ends the tracing, and ends the program only for its own files" {
  app=$(program cc calls.c -rdynamic)
  command=(sh -c 'prlimit --fsize=20000 "$0" "$1"; echo "status $?"' "$app")
  # Each is a case and its status. 153 is death by SIGXFSZ.
  for expected in 'much_work 0' 'own_file_too_large 153'; do
    plain "${command[@]}" "${expected% *}"
    traced --every-call "${command[@]}" "${expected% *}"
    assert_tracing_ended 'too large'
    assert_contains "$(<traced/stdout)" "status ${expected#* }"
  done
}

@test "the program sees only its own signal handlers, masks and details" {
  each signals dispositions details_and_waiting
  faithful --preload "$(program cc signals.c)" ignored_across_exec
}

@test "SIGTERM leaves a whole trace, with the open spans, marked as killed" {
  faithful --status 143 "$(program cc signals.c)" terminated
  assert_query '.[-1].args | [.ending, .signal]' '["signal",15]'
  assert_query 'map(select(.args.dft_unended == 1).chain)' '["main/die","main"]'
}

@test "each signal that ends a job keeps its status and its trace" {
  signals fatal_signals
  assert_equal "$(endings)" '[1,2,3,10,12,13,14,15,24,"exit"]'
}

@test "a crash keeps its status and its trace" {
  signals crashes
  assert_equal "$(endings)" '[6,11,"exit"]'
}

@test "a crash that the program survives does not end the trace" {
  signals crashes_survived
  assert_equal "$(endings)" '["exit"]'
}

@test "a stack overflow keeps its status, and its trace is not taken for whole" {
  traced "$(program cc signals.c)" stack_overflow
  assert_equal "$(<traced/status)" 139
  refute_contains "$(zcat traces/*)" '"ending":"exit"'
}

@test "the program's handlers may return, save and exit, or raise the signal again" {
  signals on_a_small_stack
  signals own_handlers
  assert_equal "$(endings)" '[15,15,"exit","exit","exit","exit"]'
}

@test "I/O and spans in a handler are counted, wherever it interrupts" {
  unsteady signals.c io_in_handler
  assert_written_is_size varying_loop
  assert_written_is_size varying_handler
}

@test "tracing goes on after a longjmp out of a handler" {
  unsteady signals.c longjmp_from_handler
  assert_written_is_size afterwards
}

@test "a handler may exit, wherever it interrupts" {
  unsteady signals.c exit_from_handler
  assert_written_is_size checkpoint
}

@test "a signal that kills busy threads leaves whole traces" {
  unsteady signals.c killed_at_random
  assert_equal "$(endings)" '[14,14,14,14,14,14,14,14,14,14,"exit"]'
}

@test "a forked child has a trace of its own, and repeats nothing of its parent's" {
  processes forks
  assert_query 'map(select(.name == "main")
    | [.args.dft_inherited, (.trace | test("-fork[.]"))]) | sort' '[[null,false],[1,true]]'
}

@test "vfork and posix_spawn leave the parent's trace and descriptors alone" {
  each processes spawns vforks
  assert_query 'map(select(.name == "main" and .args.dft_unended == null)) | length' 2
}

@test "each kind of exec keeps its arguments, and the work before it" {
  processes execs
  processes exec_in_a_span
  assert_equal "$(endings)" '["exec","exit"]'
  assert_query 'map(select(.name == "end").pid) | unique | length' 1
  assert_query 'map(select(.args.dft_unended == 1).chain)' '["main/exec_in_a_span","main"]'
}

@test "tracing goes on after an exec that fails" {
  processes execs_that_fail
  traces tree >nodes
  grep -x 'main 1 0' nodes
  grep -x 'main/write:between 9 99' nodes
}

@test "an exec that fails loses nothing of other threads' work" {
  unsteady processes.c exec_fails_beside_threads
  assert_written_is_size varying
}

@test "a daemon, and a child that outlives its parent, have whole traces" {
  each processes daemons outlived_by_a_child
}

@test "each kind of exit ends the open spans, after the exit handlers' work" {
  for way in by_exit by_underscore_exit by_capital_exit by_quick_exit; do
    faithful --status 3 "$(program cc processes.c)" "$way"
    assert_query 'map(select(.args.dft_unended == 1).chain)' '["main/leave","main"]'
  done
  processes by_pthread_exit
}

@test "threads that reuse numbers, are short, have small stacks or work as they end are counted" {
  each processes threads_reuse_numbers short_threads smallest_stack thread_destructors
}

@test "fork works while other threads do I/O" {
  unsteady processes.c fork_beside_threads
  assert_written_is_size varying
  assert_written_is_size child
}

@test "threads may outlive main" {
  unsteady processes.c threads_outlive_main
  processes thread_holds_a_stream
}

@test "threads are cancelled where they would be, and nowhere else" {
  unsteady processes.c cancellation
  assert_written_is_size cleanup
}

plugins() {
  use "$1"
  dft-cc cc "$PROGRAMS/plugins.c" -Wl,--enable-new-dtags,-rpath,'$ORIGIN/outer' -o app &&
    faithful "$PWD/app" libouter.so libinner.so '$ORIGIN/libbeside.so' libmissing.so &&
    assert_equal "$(grep -c loaded traced/stdout)" 3
}

@test "dlopen searches the caller's RUNPATH and \$ORIGIN, also where GOTCHA is bound" {
  mkdir -p outer/inner
  cc -DPLUGIN -shared -fPIC "$PROGRAMS/plugins.c" -Wl,--enable-new-dtags,-rpath,'$ORIGIN/inner' \
    -o outer/libouter.so
  cp outer/libouter.so outer/inner/libinner.so
  cp outer/libouter.so outer/inner/libbeside.so
  each plugins "$VENV" "$WHEELS/1.0.8" "$PREFIX_IN_PLACE"
}

deep_bound_plugin() {
  use "$1"
  faithful "$(program cc plugins.c -DLOAD_FLAGS=RTLD_DEEPBIND)" "$PWD/libplugin.so" &&
    assert_written_is_size from_plugin_directly
}

@test "a plug-in that is loaded with RTLD_DEEPBIND is counted" {
  cc -DPLUGIN -shared -fPIC "$PROGRAMS/plugins.c" -o libplugin.so
  each deep_bound_plugin "$VENV" "$PREFIX_IN_PLACE"
}

# sanitized COMPILER:SANITIZER. Not under strace, where the leak checker refuses to run.
sanitized() {
  local app name
  app=$(program "${1%:*}" processes.c "-fsanitize=${1#*:}") || return
  for name in threads_reuse_numbers signals_in_a_new_thread forks execs; do
    plain "$(program cc processes.c)" "$name"
    traced setarch -R "$app" "$name"
    assert_same_behaviour || return
    assert_same_bytes "$OWN_FILES" || return
    refute_contains "$(<stderr)" Sanitizer || return
  done
}

@test "programs built with sanitizers run and are counted" {
  each sanitized gcc:address gcc:thread clang:address clang:thread
}

# pool START_METHOD:ENDING
pool() {
  local command=("$VENV/bin/python" -I -S -B "$PROGRAMS/pools.py" "${1%:*}" "${1#*:}")
  # How far a terminated worker got with its imports varies, so only the parts are compared.
  plain "${command[@]}"
  traced --preload "${command[@]}"
  assert_same_behaviour && assert_same_bytes ^part
}

@test "Python's pools keep their workers' I/O, joined or terminated" {
  each pool fork:join fork:terminate spawn:join spawn:terminate
}
