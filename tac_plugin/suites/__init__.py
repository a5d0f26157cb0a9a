"""The benchmarks, a package for each."""
