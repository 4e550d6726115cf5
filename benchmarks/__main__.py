"""`make benchmark` runs the tracker's table; `make benchmark ARGS=all` runs every benchmark."""

import argparse
import subprocess
import sys

BENCHMARKS = (
    "tracking",
    "stress",
    "memory",
    "estimators",
    "expressions",
    "interfaces",
    "analysis",
    "transport",
    "latency",
    "cpu_share",
    "first_pose",
    "pan_tilt",
    "soak",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("name", nargs="?", default="tracking", choices=("all", *BENCHMARKS))
chosen, flags = parser.parse_known_args()
for name in BENCHMARKS if chosen.name == "all" else [chosen.name]:
    print(f"\n# {name}", flush=True)
    status = subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *flags])
    if status:
        sys.exit(status)
