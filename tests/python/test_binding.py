"""ctypes cannot see the headers, so these compare the package's tables with them."""
import re
import unittest
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

import gpucl
from gpucl import _library, _values

HEADERS = re.sub(r"/\*.*?\*/", "", "".join(
    path.read_text() for path in (Path(__file__).parents[2] / "include/gpucl").glob("*.h")), flags=re.S)
PLAIN = {"void": None, "bool": c_bool, "int": c_int, "int64_t": c_int64, "uint64_t": c_uint64,
         "size_t": c_size_t, "double": c_double, "gpucl_value": _library.Value}
POINTERS = (c_void_p, c_char_p, POINTER(c_int64), _library.LogCallback, _library.SaveCallback,
            _library.StepsCallback)


def allowed(declaration):
    if "*" in declaration or "[" in declaration:
        return POINTERS
    # What is left is an enum.
    return [PLAIN.get(declaration.split()[0], c_int)]


class Binding(unittest.TestCase):
    def test_signatures(self):
        for name, signature in _library.SIGNATURES.items():
            result, parameters = re.search(rf"GPUCL_API ([^;(]*)\bgpucl_{name}\(([^)]*)", HEADERS).groups()
            declarations = [result] + ([] if parameters == "void" else parameters.split(","))
            for ours, theirs in zip(signature, declarations, strict=True):
                self.assertIn(ours, allowed(theirs), name)

    def test_enums(self):
        for enum, names in (("status", _library.STATUSES), ("device_kind", _library.DEVICE_KINDS),
                            ("type", _library.TYPES), ("precision", _library.PRECISIONS),
                            ("math", _library.MATHS), ("bounds", _library.BOUNDS),
                            ("reduction", _library.REDUCTIONS), ("statistic", _library.STATISTICS)):
            body = re.search(rf"enum gpucl_{enum} {{(.*?)}}", HEADERS, re.S)[1]
            members = re.findall(r"(\w+) = (\d+)", body)
            self.assertEqual(len(members), len(names), enum)
            for member, code in members:
                self.assertRegex(member.lower(), f"_{names[int(code)]}$")

    def test_packed_values(self):
        a = gpucl.array([1.0])
        theirs = _library.c.gpucl_device_array(a._address), _library.c.gpucl_number(-0.1)
        self.assertEqual(_values.to_values([a, -0.1], []), b"".join(theirs))

    def test_version(self):
        self.assertIn(f'GPUCL_VERSION "{gpucl.__version__}"', HEADERS)
