"""Deletes the unusable 16 kHz mono WAV files of a directory. Usage: filter_audio.py speech|noise|music DIRECTORY"""

import sys
import wave
from pathlib import Path

import numpy as np

RATE_HZ = 16000
FRAME_SAMPLES = 320
MINIMUM_SECONDS = 0.15
MINIMUM_LEVEL_DB = -50
MINIMUM_SPEECH_RANGE_DB = 35
# The power above 6 kHz relative to the total: lower values indicate an upsampled recording.
MINIMUM_HIGH_BAND_DB = -55


def is_usable(path: Path, is_speech: bool) -> bool:
    with wave.open(str(path)) as reader:
        data = reader.readframes(reader.getnframes())
    samples = np.frombuffer(data, "<i2") / 32768
    if len(samples) < MINIMUM_SECONDS * RATE_HZ:
        return False
    frame_count = len(samples) // FRAME_SAMPLES
    frames = samples[: frame_count * FRAME_SAMPLES].reshape(frame_count, -1)
    levels_db = 10 * np.log10(frames.var(axis=1) + 1e-12)
    if levels_db.max() < MINIMUM_LEVEL_DB:
        return False
    if not is_speech:
        return True
    quiet_db, loud_db = np.percentile(levels_db, [10, 95])
    spectra = np.fft.rfft(frames * np.hanning(FRAME_SAMPLES))
    power = (np.abs(spectra) ** 2).sum(axis=0)
    high_band = power[6000 * FRAME_SAMPLES // RATE_HZ :].sum() / power.sum()
    return bool(loud_db - quiet_db >= MINIMUM_SPEECH_RANGE_DB and high_band >= 10 ** (MINIMUM_HIGH_BAND_DB / 10))


def main() -> None:
    kind, directory = sys.argv[1:]
    for path in sorted(Path(directory).glob("*.wav")):
        if not is_usable(path, kind == "speech"):
            path.unlink()


if __name__ == "__main__":
    main()
