# C-means on five Gaussians, and spectral clustering on two moons.
title: C-means and spectral clustering
names:
  datasets: {blobs: Gaussian set, moons: two-moons set}

datasets:
  blobs:
    generate:
      method: gaussian
      classes:
        a: {n: 200, mean: [1, -1], covariance: 1}
        b: {n: 200, mean: [5.5, -4.5], covariance: 1}
        c: {n: 200, mean: [1, 4], covariance: 1}
        d: {n: 200, mean: [6, 4.5], covariance: 1}
        e: {n: 200, mean: [9, 0], covariance: 1}
  moons:
    generate: {method: moons, n: 200, noise: 0.08}

experiments:
  starts:
    title: C-means from different starts
    train: blobs
    analyses:
      kmeans: {clusters: 5, restarts: 8}

  spectral:
    title: Spectral clustering over kernel width and neighbour count
    train: moons
    analyses:
      spectral:
        clusters: 2
        sweep: {width: [0.05, 0.1, 0.2, 0.5, 1], neighbours: [12, 25, 50, 100]}
      kmeans: {clusters: 2, starts: kmeans++, restarts: 1}

report:
  text:
    aims: |
      1. Cluster five Gaussians by C-means from different starts, and compare the centres with the true means.
      2. Part two interlocking moons by spectral clustering, and see how its accuracy depends on the kernel width
         $\sigma$ and the number of neighbours $k$.

      Both sets are generated, and stand in for the course's own files.
    conclusions: |
      From most starts C-means puts its centres close to the true means ({{ table.starts.centres }}), but a poor start
      leaves it in a much worse local minimum, so several starts are needed.

      C-means cannot part the moons, since its boundary is straight. Spectral clustering can, as long as the kernel is
      narrower than the gap between them ({{ table.spectral.accuracy }}). With a wide kernel the neighbour count
      matters: too many neighbours join the moons, and too few leave weak links within a moon, where the cut then falls.
