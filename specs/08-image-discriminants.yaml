# Linear and quadratic Gaussian discriminants on images of digits, with PCA against singular covariances.
title: Linear and Quadratic Discriminants for Handwritten Digits
names:
  estimators: {ldf: LDF, qdf: QDF}

datasets:
  digits: {builtin: digits}

experiments:
  pair:
    title: Threes and eights
    train: digits
    classes: [3, 8]
    text: |
      Some pixels at the edge are blank in every image, so the covariance matrices of the pixels
      have no inverse. The leading principal components are used instead.
    steps: {pca: {components: 10}}
    sweep: {steps.pca.components: [2, 5, 10]}
    estimators: &both
      ldf: {method: gaussian, shared: true}
      qdf: {method: gaussian}
    evaluation: &split
      holdout: {fraction: 0.3}
    figures: {sweep: }
  ten:
    title: All ten digits
    train: digits
    steps: {pca: {components: 15}}
    estimators: *both
    evaluation: *split
    figures: {images: , confusion: }
    discussion: |
      LDF misreads {{ ten.ldf.holdout.errors }} of the test images and QDF {{ ten.qdf.holdout.errors }}.
      Each digit varies in its own way, which one shared covariance cannot express.

report:
  text:
    aims: |
      Separate two classes of images by the linear discriminant function (LDF), whose Gaussians share one
      covariance, and by the quadratic one (QDF), whose Gaussians each have their own. Then extend both to ten
      classes. Small built-in images of digits stand in for MNIST.
