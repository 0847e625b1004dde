"""An oracle for a pendulum's period. It knows the equation of motion, and no formula for the answer."""

import json
import math
import sys

from scipy.integrate import solve_ivp


def period(length, gravity, amplitude, accuracy):
    def motion(time, state):
        angle, speed = state
        return speed, -gravity / length * math.sin(angle)

    def bottom(time, state):
        return state[0]

    bottom.terminal = True
    swing = solve_ivp(
        motion, (0, math.inf), (amplitude, 0), "DOP853", events=bottom, rtol=accuracy, atol=accuracy * amplitude / 100
    )
    return 4 * swing.t_events[0][0]


points = [(point["L"], point["g"], point[r"\theta_{0}"]) for point in json.load(sys.stdin)["points"]]
values = [period(*point, accuracy=1e-13) for point in points]
errors = [abs(value - period(*point, accuracy=1e-11)) for value, point in zip(values, points, strict=True)]
# These state what this program computes. Copying them from the request would switch off that check.
conventions = {"angle": "radians", "period": "there and back"}
json.dump({"quantity": "T", "conventions": conventions, "values": values, "errors": errors}, sys.stdout)
