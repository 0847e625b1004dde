"""An oracle for the integral of x^(s-1) / (x + a) from 0 to infinity, by quadrature."""

import json
import sys

from mpmath import mp


def integral(a, s):
    # With x = exp(u), the singularity at 0 and the slow tail both become exponential decay.
    cuts = [-mp.inf, -100, -10, 0, 10, 100, mp.inf]
    return mp.quad(lambda u: mp.exp(s * u) / (mp.exp(u) + a), cuts, error=True)


mp.dps = 20
results = [integral(point["a"], point["s"]) for point in json.load(sys.stdin)["points"]]
answer = {
    "quantity": "I(a, s)",
    "conventions": {"range": "0 to infinity"},
    "values": [float(value) for value, _ in results],
    "errors": [float(error) for _, error in results],
}
json.dump(answer, sys.stdout)
