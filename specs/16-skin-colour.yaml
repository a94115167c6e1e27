# Gaussians estimated from all and from a tenth of a sample, then a skin-colour detector in two colour spaces.
title: Maximum-likelihood estimation and skin detection
seed: 16
names:
  datasets:
    {A: sample A, A_tenth: tenth of A, B: sample B, B_tenth: tenth of B,
     photo1: first photograph, photo2: second photograph, photo3: dark photograph}
  estimators: {rg: Skin model in rg, CbCr: Skin model in CbCr}
datasets:
  A:
    generate: &A
      method: gaussian
      classes:
        ω1: {n: 10000, mean: [1, 1], covariance: 1}
        ω2: {n: 10000, mean: [4, 4], covariance: 1}
  A_tenth: {generate: *A, draw: A, n: 2000}
  B:
    generate: &B
      method: gaussian
      classes:
        ω1: {n: 10000, mean: [1, 1], covariance: 1}
        ω2: {n: 10000, mean: [4, 4], covariance: [4, 8]}
  B_tenth: {generate: *B, draw: B, n: 2000}
  photo1: {generate: {method: photograph}}
  photo2: {generate: {method: photograph, light: 0.95}}
  photo3: {generate: {method: photograph, light: 0.5}}
experiments:
  equal:
    title: Equal covariances, estimated from all the rows and from a tenth
    train: A
    sweep: {train: [A, A_tenth]}
    priors: equal
    estimators: {gaussian: , optimal: }
    evaluation: {holdout: {data: A}}
    figures: {}
  unequal:
    title: Unequal covariances, estimated from all the rows and from a tenth
    train: B
    sweep: {train: [B, B_tenth]}
    priors: equal
    estimators: {gaussian: , optimal: }
    evaluation: {holdout: {data: B}}
    figures: {}
    discussion: >-
      Estimates from all of sample B give {{ unequal.gaussian[1].holdout.errors }} errors, and those from a tenth give
      {{ unequal.gaussian[2].holdout.errors }}. The true parameters give {{ unequal.optimal[1].holdout.errors }}.
      A tenth of the rows is enough to place the boundary.
  skin:
    title: A skin-colour model in two colour spaces
    text: >-
      The photographs are simulated: each is a set of RGB pixels under uneven light, already split by its mask.
      The model is fitted to the skin of the first, and tested on the other two, of which the last is much darker.
    train: photo1
    estimators:
      rg: {method: skin_model, steps: {colour: {space: rg}}}
      CbCr: {method: skin_model, steps: {colour: {space: CbCr}}}
    evaluation:
      photo2: {method: holdout, data: photo2}
      photo3: {method: holdout, data: photo3}
    metrics: [auc]
    figures: {error_curves: }
    discussion: >-
      In the dark photograph the rg model misses {{ skin.rg.photo3.rate_by_class.skin }} of the skin, and
      the CbCr model {{ skin.CbCr.photo3.rate_by_class.skin }}. Dimming the light leaves r and g as they
      were, but shrinks Cb and Cr towards zero.
report:
  text:
    aims: |
      1. Estimate Gaussian parameters by maximum likelihood, and see what is lost with a tenth of the rows.
      2. Model the colour of skin in two colour spaces, and compare their errors on other photographs.
