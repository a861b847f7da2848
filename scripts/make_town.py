"""Makes the bundled town: `python scripts/make_town.py [FILE]`. It needs SUMO.

The town is invented: three ring roads and seven radial streets, bent at random, with traffic
lights and roads leading out. Another version of SUMO gives other traffic, and saved scenarios name
the town without holding it, so the file of a release must not be replaced.
"""

import shutil
import sys
from pathlib import Path

from hecate.traffic import TrafficSettings, _maps, _sumo

VEHICLES = 80
DURATION_S = 180
SEED = 1
STREETS = """
    --spider --spider.arm-number 7 --spider.circle-number 3 --spider.space-radius 160
    --spider.attach-length 150 --spider.omit-center --perturb-x 45 --perturb-y 45
    --default.speed 13.9 --no-turnarounds --tls.set B2,D2,F2,C3,G3 --tls.default-type actuated
"""


def main(target: Path) -> None:
    with _sumo.Workshop(Path("town"), SEED, print) as shop:
        shop.source = shop.folder / "town"
        shop.run("netgenerate", *STREETS.split(), "--seed", SEED, "-o", "town")
        recording = _maps.simulate(shop, "network", TrafficSettings(VEHICLES), DURATION_S)
        shutil.copyfile(recording, target)


if __name__ == "__main__":
    bundled = Path(__file__).parents[1] / "python/hecate/traffic/town.fcd.xml.gz"
    main(Path(sys.argv[1]) if sys.argv[1:] else bundled)
