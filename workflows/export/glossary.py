"""Each feature in words, from the parts of its name. docs/features.md has the methods."""

import re

from processing.features import body
from workflows.export.tables import Column

_OWN = "the sensor’s own"
_SERIES = {
    "hr": "Heart rate",
    "hrv": "Intervals between normal heartbeats",
    "rrv": "Intervals between breaths",
    "resp": "Breathing",
    "pulse": "Pulse",
    "eda": "Skin conductance",
    "temp": "Skin temperature",
    "activity": "Each second’s shaking",
}
_SENSORS = {
    "acc": ("Acceleration", "g"),
    "gyro": ("Rotation rate", _OWN),
    "mag": ("Magnetic field", _OWN),
    "angle": ("Orientation", "degrees"),
}
_UNITS = {"bpm": "beats/min", "ms": "ms", "ms2": "ms²", "s": "s", "hz": "Hz"}
_STATISTICS = {
    **{name: name for name in ("mean", "median", "variance", "skewness")},
    "sd": "standard deviation",
    "cv": "standard deviation over mean",
    "mad": "median absolute deviation",
    "mcv": "median absolute deviation over median",
    "iqr": "interquartile range",
    "min": "minimum",
    "max": "maximum",
    **{f"p{point}": f"{point}th percentile" for point in (5, 20, 80, 95)},
    "rmssd": "root mean square of successive differences",
    "sdsd": "standard deviation of successive differences",
    "cvsd": "RMSSD over mean",
    **{f"pnn{ms}": f"percentage of successive differences over {ms} ms" for ms in (20, 50)},
    "triangular_index": "count over the height of their histogram",
    "vlf": "power from 0.0033 to 0.04 Hz, which a minute cannot give",
    "lf": "power from 0.04 to 0.15 Hz",
    "hf": "power from 0.15 to 0.4 Hz",
    "vhf": "power from 0.4 to 0.5 Hz",
    "total": "power in all bands",
    "lf_hf": "low-frequency over high-frequency power",
    "lf_share": "low-frequency share of the power",
    "hf_share": "high-frequency share of the power",
    "ln_hf": "natural logarithm of the high-frequency power",
    "sd1": "spread across the Poincaré plot’s diagonal",
    "sd2": "spread along the Poincaré plot’s diagonal",
    "sd1_sd2": "SD1 over SD2",
    "ellipse": "area of the Poincaré ellipse",
    "csi": "cardiac sympathetic index",
    "cvi": "cardiac vagal index",
    "modified_csi": "modified cardiac sympathetic index",
    "guzik_index": "Guzik’s index of asymmetry",
    "porta_index": "Porta’s index of asymmetry",
    "pip": "share of inflection points",
    "ials": "inverse of the mean length of rising and falling runs",
    "pss": "share of intervals in short runs",
    "approximate_entropy": "approximate entropy",
    "sample_entropy": "sample entropy",
    "dfa_alpha1": "short-term exponent of detrended fluctuation",
    "katz_dimension": "Katz’s fractal dimension",
    "rate_per_min": "rate",
    "depth_mean": "mean depth",
    "depth_sd": "standard deviation of depth",
    "depth_cv": "standard deviation of depth over its mean",
    "depth_per_min": "mean depth times rate",
    "in": "mean time breathing in",
    "out": "mean time breathing out",
    "in_out_ratio": "time breathing in over time breathing out",
    "kurtosis": "excess kurtosis",
    "entropy": "entropy of a 16-bin histogram",
    "energy": "mean square",
    **{f"peak{rank}": f"frequency of spectral peak {rank}, by height" for rank in range(1, 6)},
}
_OTHER_UNITS = {
    "rate_per_min": "breaths/min",
    **dict.fromkeys(("depth_mean", "depth_sd"), _OWN),
    "depth_per_min": f"{_OWN}/min",
    **dict.fromkeys(("pnn20", "pnn50"), "%"),
    "entropy": "bits",
    **dict.fromkeys(("skewness", "kurtosis"), ""),
}

_LOGARITHM = "natural logarithm of"
_OF_THE_WRIST = {
    "pulse_rate_bpm": ("rate, followed through its spectra", "beats/min"),
    "pulse_clarity": ("share of its power at that rate, from about 0.17 for noise to 1", ""),
    "pulse_clean_share": ("share of the minute with clean beats", ""),
    "pulse_sd_ms": ("standard deviation of its clean intervals", "ms"),
    "pulse_rmssd_ms": (_STATISTICS["rmssd"], "ms"),
    "pulse_height_ln": (f"{_LOGARITHM} a beat’s median height, in {_OWN} unit", ""),
    "pulse_rise_s": ("mean time from a beat’s foot to its crest", "s"),
    "eda_tonic_us": ("mean tonic level", "µS"),
    "eda_tonic_ln": (f"{_LOGARITHM} the tonic level plus 0.05 µS", ""),
    "eda_slope_us_per_min": ("slope of the tonic level", "µS/min"),
    "eda_sd_ln": (f"{_LOGARITHM} its standard deviation plus 0.005 µS", ""),
    "eda_phasic_ln": (f"{_LOGARITHM} the phasic part’s mean size plus 0.003 µS", ""),
    "eda_climb_ln": (f"{_LOGARITHM} its slope’s 80th percentile plus 0.002 µS/s", ""),
    "eda_responses_per_min": ("responses", "1/min"),
    "eda_responses_ln": (f"{_LOGARITHM} the responses’ summed amplitude plus 0.05 µS/min", ""),
    "eda_amplitude_us": ("mean amplitude of a response", "µS"),
    "eda_rise_s": ("mean rise time of a response", "s"),
    "temp_mean_c": ("mean", "°C"),
    "temp_sd_c": (_STATISTICS["sd"], "°C"),
    "temp_slope_c_per_min": ("slope", "°C/min"),
    **{
        f"activity_{name}_ln": (f"{_LOGARITHM} its {_STATISTICS[name]} plus 0.005 g", "")
        for name in ("mean", "p20", "median")
    },
    "activity_rhythm": ("highest autocorrelation of the acceleration, 0.75 to 2.8 s apart", ""),
}

# The first that fits the start of a name.
_SOUNDS = {
    "F0semitone": ("Pitch", "semitones above 27.5 Hz"),
    "loudnessPeaksPerSec": ("Peaks of loudness", "1/s"),
    "loudness": ("Loudness", ""),
    "spectralFlux": ("Change of the spectrum between frames", ""),
    r"mfcc(\d)": (r"Mel-frequency cepstral coefficient \1", ""),
    "jitter": ("Jitter", ""),
    "shimmer": ("Shimmer", "dB"),
    "HNR": ("Harmonics-to-noise ratio", "dB"),
    r"logRelF0-H1-(\w\d)": (r"Level of the first harmonic against \1", "dB"),
    r"F(\d)frequency": (r"Frequency of formant \1", "Hz"),
    r"F(\d)bandwidth": (r"Bandwidth of formant \1", "Hz"),
    r"F(\d)amplitude": (r"Level of formant \1 against the fundamental", "dB"),
    "alphaRatio": ("Alpha ratio, of the energy above and below 1 kHz", "dB"),
    "hammarbergIndex": ("Hammarberg index, of the peaks below and above 2 kHz", "dB"),
    r"slopeU?V(\d+)-(\d+)": (r"Spectral slope from \1 to \2 Hz", "dB/Hz"),
    "VoicedSegmentsPerSec": ("Voiced stretches", "1/s"),
    "MeanVoiced": ("Mean length of voiced stretches", "s"),
    "StddevVoiced": ("Standard deviation of the length of voiced stretches", "s"),
    "MeanUnvoiced": ("Mean length of unvoiced stretches", "s"),
    "StddevUnvoiced": ("Standard deviation of the length of unvoiced stretches", "s"),
    "equivalentSoundLevel": ("Equivalent sound level", "dB"),
}

_SPECTRAL = {
    "rms": ("Root mean square", "full scale"),
    "zero_crossing_rate": ("Share of samples at which the sound crosses zero", ""),
    "centroid": ("Spectral centroid", "Hz"),
    "rolloff": ("Frequency below which 85% of the spectrum lies", "Hz"),
    "flatness": ("Spectral flatness", ""),
    "pitch": ("Pitch by YIN, of voiced and unvoiced frames alike", "Hz"),
}


def body_feature(name: str) -> Column:
    prefix, _, rest = name.partition("_")
    series, unit = _SENSORS.get(prefix) or (_SERIES[prefix], "")
    if name in _OF_THE_WRIST:
        words, unit = _OF_THE_WRIST[name]
        return Column(f"{series}: {words}", unit)
    if prefix in _SENSORS:
        axis, _, rest = rest.partition("_")
        series += f", {axis}"
    statistic, _, ending = rest.rpartition("_")
    if ending in _UNITS:
        unit = _UNITS[ending]
    else:
        statistic = rest
        unit = _OTHER_UNITS.get(rest, unit + ", squared" * (rest in ("variance", "energy")))
    caution = "" if name in body.SUPPORTED else "; it needs more than a minute to mean much"
    return Column(f"{series}: {_STATISTICS[statistic]}{caution}", unit)


def voice_feature(name: str) -> Column:
    found = ((re.match(start, name), *about) for start, about in _SOUNDS.items())
    words, unit = next((match.expand(words), unit) for match, words, unit in found if match)
    if name.endswith("stddevNorm"):
        unit = ""
    elif unit and name.endswith("Slope"):
        unit += ", per s"
    return Column(f"{words}, as summed up by openSMILE’s {name}", unit)


def spectral_feature(name: str) -> Column:
    measure, _, statistic = name.rpartition("_")
    cepstral = f"Mel-frequency cepstral coefficient {measure.removeprefix('mfcc')}", ""
    words, unit = _SPECTRAL.get(measure, cepstral)
    return Column(f"{words}: {_STATISTICS[statistic]} over the second", unit)


def plain(name: str) -> str:
    """As SPSS, jamovi and R take it."""
    return re.sub(r"\W", "_", name)
