"""Reading, labeling and selecting the rows of datasets."""
