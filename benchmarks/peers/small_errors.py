"""The small job's numbers, from train.csv and test.csv to errors.json."""

import numpy as np
import pandas as pd
from classifiers import ParzenClassifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_predict


def read(name: str) -> tuple[np.ndarray, np.ndarray]:
    frame = pd.read_csv(name)
    return frame[["x1", "x2"]].to_numpy(), frame["kind"].to_numpy()


(X, y), (X_test, y_test) = read("train.csv"), read("test.csv")
models = {
    "quadratic": QuadraticDiscriminantAnalysis().fit(X, y),
    "linear": LinearDiscriminantAnalysis(solver="lsqr").fit(X, y),
    "parzen": ParzenClassifier(h=0.5).fit(X, y),
}
errors = pd.DataFrame(
    {
        name: {
            "resubstitution": (model.predict(X) != y).sum(),
            "holdout": (model.predict(X_test) != y_test).sum(),
            "loo": (cross_val_predict(model, X, y, cv=LeaveOneOut()) != y).sum(),
        }
        for name, model in models.items()
    }
)
errors.to_json("errors.json")
