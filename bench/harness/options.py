"""The options that the commands share."""
import argparse
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
BUILT_LIBRARY = BUILD / "lib" / "libgpucl.so"


def built_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is missing: build gpucl first")
    return Path(text).resolve()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def new_parser(description: str | None, uses_command: bool = False,
               picks_device: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="NAME", help="run only the rows whose names contain one")
    if uses_command:
        parser.add_argument("--gpucl", type=built_file, default=str(BUILD / "gpucl"), metavar="FILE",
                            help="the command to time (default: build/gpucl)")
    else:
        parser.add_argument("--library", type=built_file, default=str(BUILT_LIBRARY), metavar="FILE",
                            help="the libgpucl.so to time (default: the one in build/lib)")
    if not picks_device:
        return parser
    device = parser.add_mutually_exclusive_group()
    device.add_argument("--gpu", dest="mode", action="store_const", const="gpu", help="use the GPU")
    device.add_argument("--fallback", dest="mode", action="store_const", const="fallback",
                        help="use the C loop, not an OpenCL CPU device")
    parser.set_defaults(mode="cpu")
    return parser


def is_chosen(name: str, options: argparse.Namespace) -> bool:
    return not options.names or any(part in name for part in options.names)
