"""Times mir_eval's BSS Eval for scores_bench, on a WAV file whose channels are speech, noise and the speech estimate.

Prints the seconds for one estimate, then its SDR, SIR and SAR. mir_eval requires an estimate of each source and does
the same work for both, so its time is halved. Start-up and reading are not timed.
"""

import sys
import time
import warnings

import numpy as np
from mir_eval import separation
from scipy.io import wavfile


def main() -> None:
    warnings.simplefilter("ignore")  # mir_eval 0.8 deprecates this module
    rate_hz, samples = wavfile.read(sys.argv[1])
    speech, noise, estimate = samples.T.astype(np.float64)
    references = np.stack([speech, noise])
    estimates = np.stack([estimate, speech + noise - estimate])
    seconds = []
    for _ in range(3 if len(speech) < 60 * rate_hz else 1):
        start = time.perf_counter()
        sdr, sir, sar, _ = separation.bss_eval_sources(references, estimates, compute_permutation=False)
        seconds.append(time.perf_counter() - start)
    print(min(seconds) / 2, sdr[0], sir[0], sar[0])


if __name__ == "__main__":
    main()
