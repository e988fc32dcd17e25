"""Plants each kind of bad include in a small tree, and expects includes.py to name it."""
import pathlib
import subprocess
import sys
import tempfile
import unittest

CHECK = pathlib.Path(__file__).resolve().with_name("includes.py")
SOUND = {
    "tlm/util/text.h": "#include <stdio.h>",
    "tlm/sim.h": '#include "tlm/util/text.h"',
    "models/l1.h": '#include "tlm/sim.h"',
    "models/l2.h": '#include "l1.h"\n#include "tlm/sim.h"',
    "waves/dump.h": '#include "tlm/sim.h"\n// #include "lab/main.h"',
    "bridges/api.h": '#include "models/l2.h"\n#include "waves/dump.h"',
    "lab/main.h": '#include "bridges/api.h"',
}


def check(changes: dict[str, str]) -> tuple[int, str]:
    files = SOUND | changes
    with tempfile.TemporaryDirectory() as top:
        for name, text in files.items():
            path = pathlib.Path(top, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        done = subprocess.run([sys.executable, "-B", CHECK, *files], cwd=top, check=False,
                              capture_output=True, text=True)
    return done.returncode, done.stderr.strip()


class Includes(unittest.TestCase):
    def test_a_sound_tree_passes(self) -> None:
        self.assertEqual(check({}), (0, ""))

    def test_the_wrong_way_is_refused_however_it_is_spelt(self) -> None:
        for line in ('#include "lab/main.h"', "# include <lab/main.h>", '#include "../lab/main.h"'):
            self.assertEqual(check({"waves/dump.c": "\n" + line}),
                             (1, "waves/dump.c:2: waves/ may not include lab/main.h"))

    def test_each_layer_is_kept_from_the_next(self) -> None:
        for user, used in [("tlm/util", "tlm/sim.h"), ("tlm", "models/l1.h"),
                           ("models", "bridges/api.h"), ("models", "waves/dump.h"),
                           ("waves", "models/l1.h"), ("bridges", "lab/main.h"),
                           ("unlisted", "tlm/sim.h")]:
            self.assertEqual(check({f"{user}/new.c": f'#include "{used}"'}),
                             (1, f"{user}/new.c:1: {user}/ may not include {used}"))

    def test_a_cycle_is_refused(self) -> None:
        status, message = check({"models/l1.h": '#include "models/dram.h"',
                                 "models/dram.h": '#include "models/l2.h"'})
        self.assertEqual(status, 1)
        for step in ("l1.h -> models/dram.h", "dram.h -> models/l2.h", "l2.h -> models/l1.h"):
            self.assertIn(step, message)


if __name__ == "__main__":
    unittest.main()
