# A column for each wave and arm comes first, then the covariates.
by_wave <- function(columns) {
  do.call(cbind, lapply(follow_ups, function(wave) (scores$wave == wave) * as.matrix(columns)))
}

design_matrix <- function() {
  design <- cbind(by_wave(indicators(scores$arm, arms)), by_wave(scores$tasks))
  if ("baseline" %in% covariates) {
    pretest <- pretests$value[match(scores$participant, pretests$participant)] - mean(pretests$value)
    pretest[is.na(pretest)] <- 0  # a missing pre-test gets the mean
    design <- cbind(design, by_wave(pretest))
  }
  for (name in intersect(c("class", "stratum"), covariates)) {
    design <- cbind(design, indicators(scores[[name]]))
  }
  design
}

# The variance of each random intercept, over the residual variance. An intercept is left out if
# each of its groups has only one member.
variance_ratios <- function(X) {
  value <- scores$value
  participant <- factor(match(scores$participant, scores$participant))
  class <- factor(match(scores$class, scores$class))
  needed <- c(participant = nlevels(participant) < length(value),
              class = nlevels(class) < nlevels(participant))
  groups <- intersect(random_intercepts, names(which(needed)))
  if (!length(groups)) return(numeric())
  formula <- reformulate(c("0", "X", sprintf("(1 | %s)", groups)), "value")
  control <- lme4::lmerControl("bobyqa", check.conv.singular = "ignore", check.scaleX = "ignore")
  mixed <- lme4::lmer(formula, REML = TRUE, control = control)
  vapply(lme4::VarCorr(mixed), as.numeric, 0) / sigma(mixed)^2
}

# Least squares on rows that were made uncorrelated gives lmer's own coefficients.
fit_model <- function() {
  if (unit == "class" && length(unique(scores$class)) < fewest_classes) {
    stop("There are too few classes.")
  }
  design <- design_matrix()
  independent <- qr(design)
  kept <- sort(independent$pivot[seq_len(independent$rank)])
  data <- cbind(scores$value, design[, kept])
  ratios <- variance_ratios(design[, kept])
  clusters <- split(seq_len(nrow(scores)), match(scores[[unit]], scores[[unit]]))
  for (own in clusters) {
    covariance <- diag(length(own))
    for (name in names(ratios)) {
      covariance <- covariance + ratios[[name]] * tcrossprod(indicators(scores[[name]][own]))
    }
    data[own, ] <- forwardsolve(t(chol(covariance)), data[own, , drop = FALSE])
  }
  list(fit = lm(data[, 1] ~ 0 + data[, -1]), design = design, kept = kept, clusters = clusters)
}

# The error is cluster-robust (CR2), and the degrees of freedom are Satterthwaite's.
robust_error <- function(model, weights) {
  Q <- qr.Q(model$fit$qr)
  direction <- backsolve(qr.R(model$fit$qr), weights, transpose = TRUE)
  residuals <- model$fit$residuals
  parts <- vapply(model$clusters, function(own) {
    block <- svd(Q[own, , drop = FALSE])
    unexplained <- 1 - block$d^2
    scaled <- block$d / sqrt(ifelse(unexplained > 1e-8, unexplained, Inf))
    influence <- block$u %*% (scaled * crossprod(block$v, direction))
    c(sum(influence * residuals[own]), sum(influence^2), crossprod(Q[own, , drop = FALSE], influence))
  }, numeric(2 + ncol(Q)))
  own <- parts[2, ]
  fitted <- parts[-(1:2), , drop = FALSE]
  absorbed <- colSums(fitted^2)
  if (sum(own - absorbed) < 0.9 * sum(direction^2)) stop("There are too few values.")
  spread <- sum(own^2 - 2 * own * absorbed) + sum(tcrossprod(fitted)^2)
  list(error = sqrt(sum(parts[1, ]^2)), df = sum(own - absorbed)^2 / spread)
}

model <- tryCatch(fit_model(), error = identity)

difference <- function(first, second) {
  lapply(c(first, second), scores_of)
  if (inherits(model, "error")) stop(model)
  weights <- numeric(ncol(model$design))
  cells <- (match(primary_wave, follow_ups) - 1) * length(arms) + match(c(first, second), arms)
  weights[cells] <- c(1, -1)
  if (qr(rbind(model$design, weights))$rank > length(model$kept)) {
    stop("The arms cannot be told apart from the classes, strata, tasks or pre-test.")
  }
  weights <- weights[model$kept]
  robust <- robust_error(model, weights)
  if (!isTRUE(robust$error > 1e-9)) stop("The values do not vary.")
  c(list(estimate = sum(weights * coef(model$fit))), robust)
}
