"""XGBoost's DMatrix, which builds a sparse matrix from a dense one.

As a function, on the standard inputs:

    python check_xgboost.py

As a command, which prints how long the build alone took:

    detcheck run --op csr_build --input brief -- \\
        python check_xgboost.py {dense} {out} --missing={missing} --workers={workers}
"""

import argparse
import sys
import time

import numpy as np
import xgboost

SKIP = 77  # the exit status with which a command declines an input


def to_dmatrix(dense, missing, workers):
    try:
        return xgboost.DMatrix(dense, missing=missing, nthread=workers)
    except xgboost.core.XGBoostError as error:
        if "Input data contains `inf`" in str(error):
            raise NotImplementedError("XGBoost refuses infinity") from error
        raise


def dmatrix(dense, missing, workers):
    return to_dmatrix(dense, missing, workers).get_data()


def check(**more):
    import detcheck  # here, since the command does not need it

    return detcheck.check(dmatrix, **dict(op="csr_build", dtype="f32", workers=[1, 2]) | more)


def run_as_command():
    parser = argparse.ArgumentParser(description="Builds a DMatrix, and writes it as an .npz.")
    parser.add_argument("dense")
    parser.add_argument("out")
    parser.add_argument("--missing", type=float, default=np.nan)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    dense = np.load(given.dense)
    started = time.perf_counter()
    try:
        matrix = to_dmatrix(dense, given.missing, given.workers)
    except NotImplementedError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(SKIP)
    print(f"built in {time.perf_counter() - started:.6f} s")
    csr = matrix.get_data()
    np.savez(given.out, indptr=csr.indptr, indices=csr.indices, data=csr.data)


if __name__ == "__main__":
    if sys.argv[1:]:
        run_as_command()
    else:
        print(check())
