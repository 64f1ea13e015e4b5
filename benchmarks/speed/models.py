"""Our models and the baseline's four at batch 1 and 32, on a GPU where onnxruntime-gpu finds one."""

import baseline
import numpy as np
from bench import median_ms

from gatepost.cli.options import print_table
from gatepost.inference.local import CPU, open_session
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model
from gatepost.platform.settings import load_settings
from gatepost.vision.views import VIEWS


def measure(bench):
    repository, rows = Repository.from_settings(load_settings(bench.work / "bare")), []
    for name, path in (
        {model.value: repository.runnable(model) for model in Model} | baseline.graphs(bench.work)
    ).items():
        session, times = open_session(path), []
        provider = session.get_providers()[0]
        for batch in (1, 32):
            if provider == CPU and batch > 1 and name in baseline.NETWORKS:
                times.append("-")  # Minutes, and more memory than most have.
                continue
            shape = VIEWS[name].shape if name in VIEWS else session.get_inputs()[0].shape[1:]
            inputs = {"images": np.zeros((batch, *shape), np.uint8)}
            session.run(None, inputs)
            times.append(
                f"{median_ms(lambda feed, session=session: session.run(None, feed), [inputs] * 7) / batch:.2f}"
            )
        rows.append([name, provider, *times])
    print_table(["Milliseconds a picture", "On", "Batch 1", "Batch 32"], rows)
