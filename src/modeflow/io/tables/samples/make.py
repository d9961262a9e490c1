"""Writes the array files that the tests read, with NumPy and SciPy. Run it in this folder."""

import numpy as np
import scipy.io
import scipy.sparse

values = np.array([[1, 0, 2.5], [0, -3, 1]])
items = ["émeu", "owl"]
features = ["a", "bé", "c d"]

np.save("rows.npy", values)
np.save("columns-big-endian-half.npy", np.asfortranarray(values).astype(">f2"))
np.save("vector-int16.npy", np.array([1, -2, 300], dtype=np.int16))
np.save("cube.npy", np.zeros((2, 2, 2), dtype=bool))
np.savez_compressed("named.npz", x=values, items=items, features=[name.encode() for name in features])
np.savez("two.npz", x=values.astype(np.float32), y=values > 0, names=np.array(items, dtype=object))
named = {"names": items, "features": np.array(features, dtype=object)}
scipy.io.savemat("named.mat", {"x": values, "count": 2, **named}, do_compression=True)
scipy.io.savemat("sparse.mat", {"x": scipy.sparse.csc_matrix(values), **named})
scipy.io.savemat("two.mat", {"x": values, "y": values > 0, "z": values * 1j})
