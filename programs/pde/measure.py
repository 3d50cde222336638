"""Write the measurements that sound.toml and diffusion.toml read: python measure.py [FOLDER [SEED]]"""

import sys
from pathlib import Path

import numpy as np
from scipy.special import h1vp, hankel1, jvp

RADIUS, SOURCE, CENTRE = 1, -5, 100 * np.exp(1j * np.pi / 3)  # In wavelengths. The source is on the x axis.
TERMS = 40


def pressure(x, y, t):
    """A line source's own wave, and the series for what a rigid cylinder at the origin scatters."""
    k, z, n = 2 * np.pi, x + 1j * y, np.arange(TERMS)[:, None]
    modes = -np.where(n, 2, 1) * jvp(n, k * RADIUS) / h1vp(n, k * RADIUS) * hankel1(n, k * abs(SOURCE))
    scattered = (modes * hankel1(n, k * abs(z)) * np.cos(n * np.angle(z / SOURCE))).sum(axis=0)
    return np.real((hankel1(0, k * abs(z - SOURCE)) + scattered) * np.exp(-2j * np.pi * t))


def sound(rng):
    """100 sensors at 200 times, 20 to a period, in random order."""
    sensors = rng.uniform(-3, 3, (100, 2)) + np.array([CENTRE.real, CENTRE.imag])
    points = np.column_stack([np.repeat(sensors, 200, axis=0), np.tile(np.arange(200) / 20, 100)])
    return rng.permutation(np.column_stack([points, pressure(*points.T)]))


def diffusion(rng, constant=0.07, noise=0.02):
    x, t = rng.uniform(0, 1, 500), rng.uniform(0, 2, 500)
    modes = (
        size * np.exp(-constant * (n * np.pi) ** 2 * t) * np.cos(n * np.pi * x) for n, size in enumerate([1, 1, 0.5])
    )
    return np.column_stack([x, t, sum(modes) + noise * rng.normal(size=len(x))])


def write(folder, seed=0):
    rng = np.random.default_rng(int(seed))
    samples = sound(rng)
    tables = {"sound": ("x,y,t,p", samples[:1000]), "sound-test": ("x,y,t,p", samples[1000:])}
    for name, (header, rows) in {**tables, "diffusion": ("x,t,c", diffusion(rng))}.items():
        np.savetxt(Path(folder) / f"{name}.csv", rows, "%.10g", ",", header=header, comments="")


if __name__ == "__main__":
    write(*sys.argv[1:] or [Path(__file__).parent])
