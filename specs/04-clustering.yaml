# Clustering by height and weight. The shipped files are simulated; for the course's own, add --data-dir FOLDER.
title: 基于身高和体重的聚类分析
language: zh-CN
data_dir: ../data/height-weight
classes: [female, male]
names:
  classes: {female: 女生, male: 男生}
  columns: {height: 身高 (cm), weight: 体重 (kg)}

datasets:
  train:
    files: {female: FEMALE.TXT, male: MALE.TXT}
    columns: [height, weight]
  test:
    file: test2.txt
    columns: [height, weight, sex]
    label: sex
    codes: {1: male, 2: female}

experiments:
  starts:
    title: 不同初始值下的 C 均值聚类
    train: train
    analyses: &starts
      kmeans: {clusters: 2, restarts: 12}

  number:
    title: 聚类数的选择
    train: train
    analyses: &number
      kmeans: {restarts: 12, sweep: {clusters: [1, 2, 3, 4, 5]}}

  tree:
    title: 层次聚类
    train: train
    analyses: &tree
      hierarchical: {clusters: 2, sweep: {linkage: [single, complete, average, ward]}}

  starts-all:
    title: 并入测试集后的 C 均值聚类
    train: [train, test]
    analyses: *starts

  number-all:
    title: 并入测试集后聚类数的选择
    train: [train, test]
    analyses: *number

  tree-all:
    title: 并入测试集后的层次聚类
    train: [train, test]
    analyses: *tree

report:
  course: 模式识别
  text:
    aims: |
      1. 不使用性别标号，用 C 均值算法把合并后的男、女生样本聚为两类，考察初始值对结果的影响。
      2. 画出误差平方和随聚类数变化的曲线，据此讨论合理的聚类数。
      3. 用层次聚类处理同一批样本，比较不同的类间距离。
      4. 并入测试集后重复以上实验，观察结果的变化。
    conclusions: |
      不同的初始值会使 C 均值停在不同的局部极小，但各次的误差平方和相差很小，划分基本相同。误差平方和曲线在 $c = 2$
      处由陡变缓（{{ figure.number.sweep }}），因此聚为两类较为合理，这两类也大致对应于性别，准确率为
      {{ starts.kmeans.model.accuracy }}。

      层次聚类的结果取决于类间距离：最近距离法只分出个别离群点，Ward 法与 C 均值的准则相同，结果也最接近。

      并入测试集后男生远多于女生。误差平方和准则倾向于大小相近的簇，一部分男生被划入女生所在的簇，准确率变为
      {{ starts-all.kmeans.model.accuracy }}。
