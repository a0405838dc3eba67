"""What SciPy answers to the problems of the signal solvers."""

from typing import Any

import numpy as np
import scipy.fft
from scipy import signal

Json = dict[str, Any]


def fft(problem: Json) -> Json:
    spectrum = scipy.fft.fft(problem["signal"])

    return {"re": spectrum.real, "im": spectrum.imag}


def goertzel(problem: Json) -> Json:
    _, values = signal.freqz(
        problem["signal"], worN=np.array(problem["frequencies"]), fs=problem["sampleRate"]
    )

    return {"re": values.real, "im": values.imag}


def welch_psd(problem: Json) -> Json:
    frequencies, density = signal.welch(
        np.array(problem["signal"]),
        fs=problem.get("sampleRate", 1),
        window=problem.get("window", "hann"),
        nperseg=problem.get("segmentLength"),
        noverlap=problem.get("overlap"),
    )

    return {"frequencies": frequencies, "density": density}


def fir_design(problem: Json) -> Json:
    taps = signal.firwin(
        problem["length"],
        problem["cutoff"],
        window=problem.get("window", "hamming"),
        pass_zero=problem.get("type", "lowpass"),
        fs=problem.get("sampleRate"),
    )

    return {"taps": taps}


def fir(problem: Json) -> Json:
    return {"output": signal.lfilter(problem["taps"], 1, problem["signal"])}


def butterworth(problem: Json) -> Json:
    design = (problem["order"], problem["cutoff"], problem.get("type", "lowpass"))
    b, a = signal.butter(*design, fs=problem.get("sampleRate"))
    sections = signal.butter(*design, fs=problem.get("sampleRate"), output="sos")

    return {"b": b, "a": a, "impulse": signal.sosfilt(sections, signal.unit_impulse(200))}


def biquad(problem: Json) -> Json:
    return {"output": signal.lfilter(problem["b"], problem["a"], problem["signal"])}


def savitzky_golay(problem: Json) -> Json:
    output = signal.savgol_filter(
        problem["signal"],
        problem["window"],
        problem["order"],
        deriv=problem.get("derivative", 0),
        delta=problem.get("spacing", 1),
    )

    return {"output": output}


def resample(problem: Json) -> Json:
    return {"output": signal.resample(np.array(problem["signal"]), problem["length"])}


def cross_correlation(problem: Json) -> Json:
    correlation = signal.correlate(problem["a"], problem["b"])
    lags = signal.correlation_lags(len(problem["a"]), len(problem["b"]))

    return {"correlation": correlation, "firstLag": lags[0], "peakLag": lags[correlation.argmax()]}


def cordic(problem: Json) -> Json:
    return {"values": np.transpose([np.cos(problem["angles"]), np.sin(problem["angles"])])}
