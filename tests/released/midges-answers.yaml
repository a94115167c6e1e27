# Fill in your answers, to three digits or more. Rates may be 12.67%, 0.1267 or 38/300; a matrix may be [1 2; 3 4].
answer_sheet: 1
answers:

  # Experiment “linear”, Fisher’s discriminant, resubstitution
  "linear/fisher resubstitution":
    errors.Apf:
    errors.Af:
    errors:
    rate.Apf:
    rate.Af:
    rate:

  # Experiment “linear”, Fisher’s discriminant
  "linear/fisher rule":
    "w, b":   # 2 weights and then the bias, positive for Apf

  # Experiment “linear”, Fisher’s discriminant
  "linear/fisher predictions.midges":
    "row.16":
    "row.17":
    "row.18":
    "row.19":
    "row.20":

  # Experiment “linear”, Perceptron
  "linear/perceptron rule":
    "w, b":   # 2 weights and then the bias, positive for Apf

  # Experiment “linear”, Perceptron
  "linear/perceptron predictions.midges":
    "row.16":
    "row.17":
    "row.18":
    "row.19":
    "row.20":
