# Eigenface matching by Mahalanobis distance, with rank-N curves and a ROC for strangers; digits stand in for faces.
title: Recognition by eigenfaces
datasets:
  gallery: {builtin: digits, row_range: 1-250}
  probes: {builtin: digits, row_range: 1001-1400}
experiments:
  identify:
    title: Identification at three levels of retained variance
    text: >-
      The FERET photographs cannot be redistributed, so small images of handwritten digits stand in for them, and each
      digit is one identity. Whitening the principal components makes the distance between images a Mahalanobis distance.
    train: gallery
    estimators:
      best_match:
        steps: {pca: {whiten: true}}
        sweep: {steps.pca.components: [0.8, 0.9, 0.95]}
    evaluation: {holdout: {data: probes}}
    figures: {images: , eigenvalues: , matches: , ranks: }
    discussion: >-
      The first match is right for {{ identify.best_match[1].holdout.accuracy }},
      {{ identify.best_match[2].holdout.accuracy }} and {{ identify.best_match[3].holdout.accuracy }} of the probes,
      from the least variance kept to the most. Keeping more is no sure gain, since whitening gives the faint, noisy
      eigenfaces the same weight as the leading ones.
  strangers:
    title: Turning strangers away
    text: >-
      The last three identities are now strangers. Their images are left out of both the eigenfaces and the gallery,
      and a probe is admitted if the best match is nearer than a threshold.
    train: [gallery, probes]
    analyses: {strangers: {known: 7, gallery: 250}}
report:
  text:
    aims: |
      1. Represent images by eigenfaces, and identify them by Mahalanobis distance.
      2. See how the retained variance changes the rank-N match curve.
      3. Reject strangers by a threshold on the distance.
