import unittest

import numpy as np

import gpucl
from support import same

TABLE = np.random.default_rng(1).integers(-9, 9, (5, 6))


class Operations(unittest.TestCase):
    def test_along_an_axis(self):
        for ours, theirs in ((gpucl.cumsum, np.cumsum), (gpucl.cummin, np.minimum.accumulate),
                             (gpucl.cummax, np.maximum.accumulate), (gpucl.sort, np.sort),
                             (gpucl.argsort, lambda a, axis: np.argsort(a, axis, kind="stable"))):
            same(ours(TABLE), theirs(TABLE, -1))
            same(ours(gpucl.array(TABLE)[::-1], axis=0), theirs(TABLE[::-1], 0))

    def test_compress_stays_in_its_arrays_context(self):
        mask, context = TABLE[:, 0] > 0, gpucl.Context("fallback")
        for kept in (gpucl.compress(gpucl.array(mask, context=context), TABLE),
                     gpucl.compress(mask, gpucl.array(TABLE, context=context))):
            self.assertIs(kept.context, context)
            same(kept, TABLE[mask])

    def test_fourier_transforms(self):
        a = TABLE.astype(float)
        np.testing.assert_allclose(gpucl.fft(a), np.fft.fft(a), atol=1e-12)
        np.testing.assert_allclose(gpucl.ifft(a, axes=(0, 1)), np.fft.ifft2(a), atol=1e-12)

    def test_views(self):
        same(gpucl.reshape(TABLE, (3, -1, 2)), TABLE.reshape(3, -1, 2))
        same(gpucl.transpose(TABLE), TABLE.T)
        same(gpucl.transpose(TABLE[None], (1, 0, 2)), TABLE[:, None])
        same(gpucl.slice(TABLE, -1, 4, None, -2), TABLE[:, 4::-2])

    def test_full(self):
        same(gpucl.full((2, 3), 0.5), np.full((2, 3), 0.5, np.float32))
        same(gpucl.full(2, 2**64 - 1, np.uint64), np.full(2, 2**64 - 1, np.uint64))
        same(gpucl.full(2, -1, "uint8"), np.uint8([255, 255]))
        same(gpucl.full((), 1 - 2j, "complex64"), np.array(1 - 2j, np.complex64))

    def test_refusals(self):
        for call, cause in (
                (lambda: gpucl.sort(TABLE, 2), "axis"), (lambda: gpucl.sort(TABLE, 2**32), "axis"),
                (lambda: gpucl.sort([1j]), "complex"), (lambda: gpucl.reshape(TABLE, 7), "30"),
                (lambda: gpucl.slice(TABLE, 2, 0, 1), "axis"), (lambda: gpucl.full(1, 1j), "complex"),
                (lambda: gpucl.slice(TABLE, 0, 0, 1, 0), "step")):
            with self.subTest(cause), self.assertRaisesRegex(gpucl.Error, cause):
                call()
