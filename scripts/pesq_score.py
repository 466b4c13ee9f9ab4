#!/usr/bin/env python3
"""Prints PESQ scores for Sunder's --pesq option, using the `pesq` package, which you install and license yourself.

usage: pesq_score.py VARIANT[,VARIANT...] REFERENCE.wav DEGRADED.wav
"""

import functools
import math
import os
import sys
import wave

# Sunder runs one process per core, so NumPy's threads would oversubscribe the CPU.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import numpy.typing as npt
import pesq

RATE_HZ = 16000


def read_wav(path: str) -> npt.NDArray[np.float32]:
    with wave.open(path) as file:
        if (file.getframerate(), file.getnchannels(), file.getsampwidth()) != (RATE_HZ, 1, 2):
            sys.exit(f"{path} is not 16 kHz mono 16-bit WAV")
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32)


def compute_raw_score(mos_lqo: float) -> float:
    """Inverts the P.862.1 mapping, since the package never returns the raw score."""
    return (4.6607 - math.log(4 / (mos_lqo - 0.999) - 1)) / 1.4945


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    reference, degraded = read_wav(sys.argv[2]), read_wav(sys.argv[3])

    @functools.cache
    def compute_mos_lqo(band: str) -> float:
        return float(pesq.pesq(RATE_HZ, reference, degraded, band))

    variants = {
        "p862": lambda: compute_raw_score(compute_mos_lqo("nb")),
        "p862.1": lambda: compute_mos_lqo("nb"),
        "p862.2": lambda: compute_mos_lqo("wb"),
    }
    names = sys.argv[1].split(",")
    if not set(names) <= variants.keys():
        sys.exit(f"the variants are {', '.join(variants)}")
    try:
        print(*(f"{variants[name]():.4f}" for name in names))
    except pesq.PesqError as error:
        sys.exit(type(error).__name__)


if __name__ == "__main__":
    main()
