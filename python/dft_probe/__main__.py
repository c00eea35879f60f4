"""python -m dft_probe: dft-probe, for the DFTracer that this interpreter would import."""

import os
import sys

from ._places import command, dftracer_package


def main() -> None:
    arguments = sys.argv[1:]
    own_arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if not {"--root", "--python"} & {argument.partition("=")[0] for argument in own_arguments}:
        package = dftracer_package()
        if package:
            arguments = ["--root", package, "--root-origin", sys.executable, *arguments]
        else:
            # This has the probe say that there is none, instead of looking elsewhere.
            arguments = ["--python", sys.executable, *arguments]
    os.execv(command("dft-probe"), ["dft-probe", *arguments])


if __name__ == "__main__":
    main()
