"""The worker's cache of rerun specs."""

from labreport.grading.execution.messages import Assignment, SubmissionJob
from labreport.grading.execution.submission_runner import RerunCache, SubmissionRunner
from tests.support.helpers import POINTS_CSV, build_spec


def test_cached_rerun_equals_an_uncached_one(workspace):
    spec = build_spec()
    local_data_spec = build_spec("{file: own.csv, label: kind}")
    jobs = [
        ({"a.yaml": spec}, 0),
        ({"b.yaml": spec + "title: Mine"}, 0),
        ({"a.yaml": spec}, 1),
        ({"a.yaml": spec.replace("fisher: ", "1.10: {method: fisher}")}, 0),
        ({"a.yaml": spec.replace("fisher: ", "1.1: {method: fisher}")}, 0),
        ({"a.yaml": spec + "author: Li"}, 0),
        ({"b.yaml": spec + "author: Li"}, 0),
        ({"a.yaml": local_data_spec, "own.csv": POINTS_CSV}, 0),
        ({"a.yaml": local_data_spec, "own.csv": POINTS_CSV.replace("1.0", "1.1")}, 0),
    ]
    cache = RerunCache()
    data_paths = [str(workspace.path / "points.csv")]
    for files, seed in jobs:
        assignment = Assignment(
            data_paths=data_paths, paths_by_fingerprint={}, seed=seed, draws=[], plugin_paths=[], hidden_inputs=[]
        )
        contents = {name: text.encode() for name, text in files.items()}
        job = SubmissionJob(assignment=assignment, files=contents, working_directory=str(workspace.path))
        assert SubmissionRunner(job, cache).run_submission() == SubmissionRunner(job, RerunCache()).run_submission()
    assert len(cache.reruns) == 4
