# Spack's recipes take their directives from a star import.
# ruff: noqa: F403, F405, I001
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class DftracerKit(CMakePackage):
    """Link, annotate, run and check DFTracer in C, C++ and MPI programs."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    requires("platform=linux", msg="DFTracer runs only on Linux")
    conflicts("%gcc@:7", msg="the kit needs C++17 with std::filesystem")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.16:", type="build")

    depends_on("cli11@2.1:")
    depends_on("fmt@9:")
    depends_on("libdeflate")
    depends_on("nlohmann-json@3.11:")
    depends_on("simdjson@3: +exceptions")
    depends_on("tomlplusplus@3.3:")
    # The guard links libz.a, which this provider of zlib-api always builds.
    depends_on("zlib@1.2.9: +pic")

    sanity_check_is_file = [
        "bin/dft-config",
        "bin/dft-cc",
        "bin/dft-probe",
        "bin/dft-annotate",
        "bin/dft-report",
    ]

    def cmake_args(self) -> list:
        return [
            # A library that Spack has not supplied must be an error, never a download.
            self.define("FETCHCONTENT_FULLY_DISCONNECTED", True),
            # Spack builds once, from scratch, and a unity build does that much faster.
            self.define("CMAKE_UNITY_BUILD", True),
        ]
