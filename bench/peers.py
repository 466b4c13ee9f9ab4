"""Trains and separates as Sunder does, with scikit-learn and SciPy, for bench/compare.py to time as whole processes."""

import argparse
import json
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.fft import rfft
from scipy.signal import ShortTimeFFT
from scipy.signal.windows import hann
from sklearn.decomposition import NMF, MiniBatchNMF, non_negative_factorization

Array = NDArray[np.float32]
WINDOW, HOP, RANK = 512, 128, 128
KL = {"beta_loss": "kullback-leibler", "n_components": RANK, "init": "random", "random_state": 1, "tol": 0}


def load_magnitudes(path: Path) -> Array:
    """Frames x bins of a file or a directory, framed as Sunder frames them and scaled to a mean of 1."""
    window = hann(WINDOW, sym=False).astype(np.float32)
    parts = []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        samples = np.pad(soundfile.read(file, dtype="float32")[0], WINDOW // 2)
        parts.append(np.abs(rfft(np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::HOP] * window)))
    frames = np.concatenate(parts)
    return np.asarray(frames / frames.mean(), dtype=np.float32)


def train_dictionaries(arguments: argparse.Namespace) -> None:
    """Saves both dictionaries, and prints each one's KL divergence per unit of magnitude."""
    dictionaries, divergences = {}, {}
    for source in ("speech", "noise"):
        frames = load_magnitudes(getattr(arguments, source))
        if arguments.batch_size:
            np.random.default_rng(1).shuffle(frames)  # MiniBatchNMF takes them in the order given
            model = MiniBatchNMF(
                **KL,
                max_iter=arguments.iterations,
                batch_size=arguments.batch_size,
                forget_factor=arguments.forget_factor,
                max_no_improvement=None,
            )
        else:
            model = NMF(**KL, solver="mu", max_iter=arguments.iterations)
        model.fit(frames)
        dictionaries[f"{source}_dictionary"] = model.components_.T
        divergences[source] = float(model.reconstruction_err_**2 / 2 / frames.size)
    np.savez(arguments.output, **dictionaries)
    print(json.dumps(divergences))


def separate_file(arguments: argparse.Namespace) -> None:
    model = np.load(arguments.model)
    bases = np.ascontiguousarray(np.hstack([model["speech_dictionary"], model["noise_dictionary"]]).T)
    samples, rate = soundfile.read(arguments.input, dtype="float32")
    transform = ShortTimeFFT(hann(WINDOW, sym=False), HOP, rate)
    spectrum = transform.stft(samples)
    frames = np.ascontiguousarray(np.abs(spectrum).T, dtype=np.float32)
    options = KL | {"n_components": 2 * RANK, "init": "custom"}
    activations = non_negative_factorization(frames, H=bases, update_H=False, solver="mu", max_iter=30, **options)[0]
    speech_power = (activations[:, :RANK] @ bases[:RANK]) ** 2
    noise_power = (activations[:, RANK:] @ bases[RANK:]) ** 2
    mask = speech_power / np.maximum(speech_power + noise_power, 1e-30)
    speech = transform.istft(spectrum * mask.T, k1=len(samples))
    soundfile.write(arguments.output / "peer.speech.wav", speech, rate, subtype="FLOAT")
    soundfile.write(arguments.output / "peer.noise.wav", samples - speech, rate, subtype="FLOAT")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    train_parser = commands.add_parser("train")
    train_parser.set_defaults(run=train_dictionaries)
    for name in ("speech", "noise", "output"):
        train_parser.add_argument(name, type=Path)
    train_parser.add_argument("--iterations", type=int, default=100)
    train_parser.add_argument("--batch-size", type=int, default=0)
    train_parser.add_argument("--forget-factor", type=float, default=0.7)
    separate_parser = commands.add_parser("separate")
    separate_parser.set_defaults(run=separate_file)
    for name in ("model", "input", "output"):
        separate_parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
