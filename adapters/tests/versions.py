"""A kernel that changes from run to run, for the tests of diff, baselines and prune."""

import json
import os

import numpy as np

TERMS = np.random.default_rng(8).uniform(1, 2, 300).astype(np.float32)
ODD_NAMES = ["<script>", "=1+1", "a|b", "# two  spaces\\", "a\tb\nc\x1b[31m", "größe\u2212"]


class Versions:
    """Runs a suite of two cases, a sum and a maximum, in a version of plugins/versions.c."""

    def __init__(self, dc, plugin):
        self.dc = dc
        dc.arrays(values=TERMS)
        self.suite = dc.folder / "suite.yaml"
        self.suite.write_text(
            f"plugin: {plugin}\narray: {{values: values.npy}}\nreduce: [sum, max]\nreps: 6\n"
        )

    def __call__(self, version, *words, status=0, command="run"):
        environment = {**os.environ, "VERSION": version}
        return self.dc(command, "suite.yaml", *words, status=status, env=environment).stdout

    def json(self, version, *words, **options):
        return json.loads(self(version, *words, "--json", **options))

    def verify(self, name, result, *words, status=0):
        """The sum of the same terms as a recorded output, under any name."""
        outputs = self.dc.outputs(*[np.float32([result])] * 2)
        given = ["--array", "values=values.npy", *outputs, "--name", name]
        return self.dc("verify", "reduce", *given, *words, status=status).stdout
