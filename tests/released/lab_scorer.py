"""A lab's scorer. Its calibration in version-1 is tied to this file's bytes: leave it as it is."""

import numpy as np


class Spectrum:
    def __init__(self, bands: int = 40):
        self.bands = bands

    def enroll(self, speech):
        power = np.abs(np.fft.rfft(speech[0].samples[:4000], 4000))[:2000]
        vector = power.reshape(self.bands, -1).max(axis=1)
        return {"vector": vector / np.linalg.norm(vector)}

    def score(self, speech, models):
        return np.array([model["vector"] @ self.enroll(speech)["vector"] for model in models])
