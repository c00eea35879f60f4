"""Holds FindDftracer.cmake, for the cmake.module entry point."""
