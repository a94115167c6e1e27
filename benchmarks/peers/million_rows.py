"""A Gaussian classifier on train.csv and test.csv, with a confusion matrix and a scatter plot, but no report."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix

train, test = (pd.read_csv(name, dtype={"kind": "category"}) for name in ("train.csv", "test.csv"))
y, y_test = (frame.pop("kind").cat for frame in (train, test))
model = QuadraticDiscriminantAnalysis().fit(train, y.codes)
confusion = confusion_matrix(y_test.codes, model.predict(test))
np.savetxt("confusion.txt", confusion, fmt="%d")
ConfusionMatrixDisplay(confusion, display_labels=y.categories).plot().figure_.savefig("confusion.png")

shown = train.sample(4000, random_state=0)
figure, axes = plt.subplots()
axes.scatter(*PCA(2).fit_transform(shown).T, c=y.codes[shown.index], s=4)
figure.savefig("scatter.png")
