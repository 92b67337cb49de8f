"""A quick stand-in for EnergyPlus's executable. The lighting gain says how it goes wrong, or else is its load in kW."""

import json
import os
import signal
import sys
import time
from pathlib import Path

home = Path(__file__).parent
if "--version" in sys.argv:
    release = (home / "release").read_text(encoding="utf-8") if (home / "release").exists() else "25.2.0"
    print(f"EnergyPlus, Version {release}-fake")
    sys.exit()

(home / f"started.{os.getpid()}").touch()
gain = next(iter(json.loads(Path(sys.argv[-1]).read_bytes())["Lights"].values()))["watts_per_floor_area"]
print("Warming up {7}", flush=True)
if gain == 1:
    os.kill(os.getpid(), signal.SIGKILL)
while gain == 2 or (home / "hold").exists():
    time.sleep(0.02)
if gain == 3:
    words = (
        "   ** Severe  ** The zone has no floor.\n   **   ~~~   ** See GetSurfaceData.\n   **  Fatal  ** Stopping.\n"
    )
    Path("eplusout.err").write_text(words, encoding="utf-8")
    sys.exit(1)
if gain in (5.25, 5.5):
    verdicts = {
        "Max Temp": "Pass",
        "Min Temp": "Pass" if gain == 5.25 else "Fail",
        "Max Heat": "Pass",
        "Max Cool": "Fail",
    }
    lines = [f"   **   ~~~   ** ..{what} Comparison = 1 - {how} Convergence\n" for what, how in verdicts.items()]
    Path("eplusout.err").write_text("   ** Severe  ** CheckWarmupConvergence:\n" + "".join(lines), encoding="utf-8")
hours = f"7,{gain * 3.6e6}\n8,3.6e6\n" * (100 if gain == 4 else 8760)
meters = "7,1,HEATING [J] !Hourly\n8,1,COOLING [J] !Hourly\nEnd of Data Dictionary\n"
Path("eplusout.mtr").write_text(meters + hours, encoding="utf-8")
