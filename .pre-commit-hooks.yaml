# dft-annotate must be on PATH. It reads the whole tree, because a change in one file can be a fault in another.
- id: dft-annotate
  name: DFTracer annotations
  description: Checks DFTracer annotations in C and C++ source
  entry: dft-annotate check
  language: system
  files: '\.(c|cc|cpp|cxx|c\+\+|C|cu|hip|h|hh|hpp|hxx|h\+\+|H|cuh|inl|ipp|tpp|tcc)$|(^|/)\.dft-annotate\.toml$'
  pass_filenames: false
