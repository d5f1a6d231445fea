# It gives nothing where the values are too few, or do not vary.
t_test <- function(...) tryCatch(t.test(...), error = function(failure) NULL)

# Paired over those who have a value in both arms. If nobody has, it is Welch's test.
difference <- function(first, second) {
  one <- scores_of(first)
  other <- scores_of(second)
  paired <- one$value - other$value[match(one$participant, other$participant)]
  if (any(!is.na(paired))) {
    test <- t_test(paired)
    estimate <- mean(paired, na.rm = TRUE)
  } else {
    test <- t_test(one$value, other$value)
    estimate <- mean(one$value) - mean(other$value)
  }
  list(estimate = estimate, error = test$stderr, df = unname(test$parameter))
}
