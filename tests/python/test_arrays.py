import copy
import pickle
import unittest

import numpy as np

import gpucl
from support import TYPES, same

CUBE = np.arange(60.0).reshape(3, 4, 5)


class OnlyDLPack:
    def __init__(self, host):
        self.host = host

    def __dlpack__(self, **options):
        return self.host.__dlpack__(**options)


class Arrays(unittest.TestCase):
    def test_every_type_goes_there_and_back(self):
        for name in TYPES:
            host = (CUBE * (1 + 2j if "complex" in name else 1)).astype(name).T[::-1]
            a = gpucl.array(host)
            self.assertEqual((a.shape, a.dtype, a.ndim, a.size, len(a)), ((5, 4, 3), name, 3, 60, 5))
            same(a, host)
            same(a[1:, ::-2, 2], host[1:, ::-2, 2])

    def test_no_axis_and_no_element(self):
        for host in np.array(2.5), np.empty((0, 3), np.int8):
            same(gpucl.array(host), host)
        with self.assertRaises(TypeError):
            len(gpucl.array(1))

    def test_subscripts_are_numpys(self):
        a, s = gpucl.array(CUBE), np.s_
        for key in (1, -1, (), s[...], s[2, 3, 4], s[..., 1], s[1, ..., ::-2], s[None, :, None, 2], s[5:],
                    s[::-1, 3:0:-2], s[-9::-1], s[::10**30], s[1:1, 2], s[np.int8(2), -100:100],
                    s[0, 0, 0, ...]):
            same(a[key], np.asarray(CUBE[key]))
        same(a[::-1][1:, 2][:, ::-3], CUBE[::-1][1:, 2][:, ::-3])
        same(a[gpucl.array(2)], CUBE[2])
        same(list(a), CUBE)

    def test_bad_subscripts(self):
        a = gpucl.array(CUBE)
        for key, cause in ((3, "out of range"), ((0, -5), "axis 1"), ((0, 0, 0, 0), "too many"),
                           ((..., ...), "only one"), (1.0, "float"), ([0, 1], "list"), (True, "bool"),
                           (CUBE > 3, "compress")):
            with self.assertRaisesRegex(IndexError, cause):
                a[key]

    def test_an_array_never_changes(self):
        host = np.zeros(3)
        a = gpucl.array(host)
        host += 1
        np.asarray(a)[:] = 2
        same(a, np.zeros(3))
        with self.assertRaises(TypeError):
            a[0] = 1

    def test_slicing_copies_nothing(self):
        context = gpucl.Context()
        column = gpucl.array(CUBE, context=context)[1, :, 2]
        self.assertEqual(context.statistics()["bytes_downloaded"], 0)
        same(column.wait(), CUBE[1, :, 2])
        self.assertEqual(context.statistics()["bytes_downloaded"], 4 * 8)

    def test_a_lone_element_acts_as_a_number(self):
        x = gpucl.array(2.25)
        self.assertEqual((float(x), int(x), complex(x), x.item(), bool(x)), (2.25, 2, 2.25, 2.25, True))
        self.assertEqual((f"{x:.3f}", str(x), np.sqrt(x)), ("2.250", "2.25", 1.5))
        self.assertEqual((x + 1, 1 - x, x * x, 9 / x, x**2, -x), (3.25, -1.25, 5.0625, 4, 5.0625, -2.25))
        self.assertEqual((x > 2, x < 2, x == 2.25, x != x, 3 >= x), (True, False, True, False, True))
        self.assertEqual((+x, round(x), round(x, 1)), (2.25, 2, 2.2))

    def test_masks_combine(self):
        a, b = gpucl.array([True, True, False]), gpucl.array([True, False, False])
        same([a & b, a | b, a ^ b, True ^ b], [[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 1]])
        self.assertEqual((7 in gpucl.array(CUBE), 60 in gpucl.array(CUBE)), (True, False))

    def test_dlpack(self):
        same(np.from_dlpack(gpucl.array(CUBE)[:, ::2]), CUBE[:, ::2])
        same(gpucl.array(OnlyDLPack(CUBE.T)), CUBE.T)
        with self.assertRaisesRegex(BufferError, "copy"):
            gpucl.array(CUBE).__dlpack__(copy=False)

    def test_conversion(self):
        same(np.asarray(gpucl.array(CUBE), np.int16), CUBE.astype(np.int16))
        with self.assertRaisesRegex(ValueError, "copy"):
            gpucl.array(CUBE).__array__(copy=False)

    def test_copies_and_pickles(self):
        a = gpucl.array(CUBE)
        self.assertIs(copy.deepcopy(a), a)
        same(pickle.loads(pickle.dumps(a)), CUBE)
        with self.assertRaisesRegex(TypeError, "Context cannot be copied"):
            copy.copy(a.context)

    def test_another_context_gets_a_copy(self):
        a, other = gpucl.array(CUBE), gpucl.Context("fallback")
        self.assertIs(gpucl.array(a), a)
        moved = gpucl.array(a, context=other)
        self.assertIs(moved.context, other)
        same(moved, CUBE)

    def test_what_is_no_array_is_refused(self):
        for data, cause in (("12", "str"), (None, "NoneType"), ([[1, 2], [3]], "list"),
                            (np.zeros((1,) * 9), "at most 8 axes"),
                            (np.zeros(2, np.clongdouble), "element type"),
                            (np.ma.masked_equal([1, 2], 1), "masked")):
            with self.assertRaisesRegex(gpucl.Error, cause):
                gpucl.array(data)
