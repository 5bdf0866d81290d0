"""Has CMake build the library into the Python package. pyproject.toml says the rest."""
import os
import re
import shutil
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]


class BuildLibrary(build_ext):  # type: ignore[misc]
    def get_ext_filename(self, name: str) -> str:
        """The library is no extension module, so its name has no Python version."""
        return name.replace(".", "/") + ".so"

    def build_extension(self, extension: Extension) -> None:
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        self.spawn(["cmake", "-B", self.build_temp, "-G", "Ninja", "-DGPUCL_BUILD_PROGRAMS=OFF"])
        self.spawn(["cmake", "--build", self.build_temp, "--target", "gpucl_shared", "--parallel", jobs])

        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(self.build_temp, "lib", "libgpucl.so"), target)


setup(version=re.findall(r"project\(gpucl VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("gpucl.libgpucl", sources=[])],
      cmdclass={"build_ext": BuildLibrary},
      options={"build": {"build_base": "build-python"}})
