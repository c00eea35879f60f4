# dft-annotate must be on PATH. It reads the whole tree, because a change in one file can be a fault
# in another.
- id: dft-annotate
  name: DFTracer annotations
  description: Checks DFTracer annotations in C and C++ source
  entry: dft-annotate check
  language: system
  files: '\.([cChH]|cc|hh|[ch](pp|xx|\+\+)|cuh?|hip|inl|[it]pp|tcc)$|(^|/)\.dft-annotate\.toml$'
  pass_filenames: false
