"""Use cases for trying a photo. They record nothing and open nothing."""

from gatepost.application.jobs import JobRunner
from gatepost.application.site import Site
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.rules.policy import judge
from gatepost.domain.verdict import Verdict
from gatepost.vision.picture import Pixels


def check_analysis(site: Site, analysis: FrameAnalysis) -> Verdict:
    """Judges a frame's analysis under the default policy."""
    with site.transaction() as transaction:
        return judge(analysis, site.context_loader.load(transaction, analysis.plate, site.clock()))


def check_photo(site: Site, jobs: JobRunner, pixels: Pixels) -> Verdict:
    """Opens the networks for one photo, and judges it under the default policy."""
    return check_analysis(site, jobs.run(lambda: jobs.analyse(site, pixels)))
