# Tell two species of midge apart, and classify five unknown specimens.
title: 以線性判別函數區分兩種蠓蟲
language: zh-TW
data_dir: ../data/midges
classes: [Apf, Af]              # g(x) ≥ 0 means the first
names:
  columns: {antenna: 觸角長 (mm), wing: 翼長 (mm)}
  datasets: {midges: 蠓蟲資料}

datasets:
  midges: {file: midges.csv, label: species}     # rows labelled ? are classified

experiments:
  linear:
    title: 三種線性判別準則的比較
    train: midges
    estimators:
      fisher:
      perceptron: {start: mean, scan: restart}
      mse:
    evaluation:
      resubstitution:
      loo:

report:
  text:
    aims: |
      已知 6 隻 Apf 與 9 隻 Af 蠓蟲的觸角長及翼長。分別以 Fisher 準則、感知器準則與最小平方誤差準則
      求出線性判別函數 $g(x) = w^T x + b$，並判定另外 5 隻蠓蟲的類別。
