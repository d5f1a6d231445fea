say <- function(...) writeLines(enc2utf8(paste0(...)), useBytes = TRUE)

tested <- function(first, second) {
  result <- difference(first, second)
  if (!isTRUE(result$error > 1e-9)) return(list(estimate = result$estimate, p = NA_real_))
  c(result, p = 2 * pt(-abs(result$estimate / result$error), result$df))
}

results <- Map(function(first, second) {
  tryCatch(tested(first, second),
           error = function(failure) list(reason = conditionMessage(failure), p = NA_real_))
}, first_arms, second_arms, USE.NAMES = FALSE)
p_holm <- p.adjust(vapply(results, function(result) result$p, 0), "holm")

say(title)
say(method)
for (i in seq_along(results)) {
  result <- results[[i]]
  say("\n", if (i == 1) "Primary contrast: " else "Contrast: ", contrast_names[i])
  if (!is.null(result$reason)) {
    say("  No estimate. ", result$reason)
  } else if (is.na(result$p)) {
    say(sprintf("  estimate %.4f, with no interval: the values are too few, or do not vary",
                result$estimate))
  } else {
    reach <- qt(0.975, result$df) * result$error
    say(sprintf("  estimate %.4f, 95%% interval %.4f to %.4f",
                result$estimate, result$estimate - reach, result$estimate + reach))
    if (tests) say(sprintf("  t %.3f, df %.2f, p %.4g, Holm's p %.4g",
                           result$estimate / result$error, result$df, result$p, p_holm[i]))
  }
}
