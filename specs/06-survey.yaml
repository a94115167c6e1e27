# A class survey in Excel: histograms, maximum-likelihood and Bayesian estimates, and two people to classify.
title: 班级调查数据的参数估计与 Bayes 决策
language: zh-CN
data_dir: ../data/survey
classes: [女, 男]
names:
  classes: {男: 男生, 女: 女生}
  datasets: {survey: 调查数据, people: 给定数据}

datasets:
  survey: {file: survey.xls, label: 性别}
  people:
    rows: [[160, 45], [178, 70]]
    columns: [身高(cm), 体重(kg)]

experiments:
  lungs:
    title: 男女生肺活量的分布
    train: survey
    features: [肺活量(ml)]
    analyses:
      parameters:
    discussion: 男生的肺活量总体上大于女生，也更分散，但两类的直方图有明显的重叠。

  estimates:
    title: 身高与体重的最大似然估计和 Bayes 估计
    train: survey
    features: &two [身高(cm), 体重(kg)]
    analyses:
      parameters:
        estimate: bayes
        prior_mean: {男: [170, 65], 女: [160, 50]}
        prior_covariance: 4
    discussion: |
      Bayes 估计由样本均值向先验均值略有偏移。样本较多，先验的作用很小，
      因此两种估计十分接近。

  decision:
    title: 最小错误率 Bayes 决策
    train: survey
    features: *two
    estimators:
      gaussian:
    evaluation:
      resubstitution:
      loo:
    predict: [people]
    figures: {boundary: }

report:
  text:
    aims: |
      用直方图比较男女生的肺活量，分别用最大似然估计和 Bayes 估计求出分布参数。以身高和体重为特征，
      画出最小错误率 Bayes 决策面，并判断两个待判样本的性别。
