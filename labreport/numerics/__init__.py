"""Array algorithms that classifiers, preprocessing steps and analyses share."""
