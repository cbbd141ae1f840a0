"""What a study script needs: corpora, runs, comparisons, and a folder of tables and plots."""

from brickbat.evaluation.evaluate import unseen
from brickbat.stats.significance import against
from brickbat.studies.cells import (
    BOLD_RULE,
    columns_by_folds,
    columns_by_seeds,
    gain,
    p_value,
    scored,
    spread,
    tested,
)
from brickbat.studies.command import make_recipe, run_study
from brickbat.studies.corpora import (
    predict,
    present_corpora,
    present_tasks,
    present_tests,
    split_off_test,
    word_vectors,
)
from brickbat.studies.holdout import hold_out
from brickbat.studies.results import Results, results_folder
from brickbat.training.cross_validation import vote_system
from brickbat.training.fitting import build_model, cross_validate_all
from brickbat.training.searches import tune_members

__all__ = [
    "BOLD_RULE",
    "Results",
    "against",
    "build_model",
    "columns_by_folds",
    "columns_by_seeds",
    "cross_validate_all",
    "gain",
    "hold_out",
    "make_recipe",
    "p_value",
    "predict",
    "present_corpora",
    "present_tasks",
    "present_tests",
    "results_folder",
    "run_study",
    "scored",
    "split_off_test",
    "spread",
    "tested",
    "tune_members",
    "unseen",
    "vote_system",
    "word_vectors",
]
