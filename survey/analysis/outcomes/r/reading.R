# The file is UTF-8 with a byte order mark. Every column is read as text, so that an arm called
# "NA" or "007" keeps its name.
bytes <- readBin("outcomes.csv", "raw", file.size("outcomes.csv"))
if (identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) bytes <- bytes[-(1:3)]
text <- gsub("\r\n", "\n", rawToChar(bytes), fixed = TRUE, useBytes = TRUE)
Encoding(text) <- "UTF-8"
rows <- read.csv(text = text, colClasses = "character", na.strings = character())
rows$value <- as.numeric(rows$value)
if (exclusions) rows <- rows[!rows$participant %in% rows$participant[rows$excluded == "TRUE"], ]
rows <- rows[rows$outcome == outcome & rows$arm %in% arms & !is.na(rows$value), ]

indicators <- function(x, levels = unique(x)) 1 * outer(x, levels, "==")

# One score for each participant, arm and wave: the mean over their tasks.
sitting <- paste(match(rows$participant, rows$participant), match(rows$arm, arms),
                 match(rows$wave, rows$wave))
sitting <- match(sitting, unique(sitting))
scores <- rows[!duplicated(sitting), c("participant", "arm", "class", "stratum", "wave")]
scores$value <- as.vector(rowsum(rows$value, sitting)) / tabulate(sitting, nrow(scores))
scores$tasks <- rowsum(indicators(rows$task), sitting) / tabulate(sitting, nrow(scores))

pretests <- scores[scores$wave %in% baseline, ]
scores <- scores[scores$wave %in% follow_ups, ]

scores_of <- function(arm) {
  own <- scores[scores$arm == arm & scores$wave == primary_wave, ]
  if (length(unique(own[[unit]])) < fewest_in_an_arm) {
    stop("An arm has too few ", if (unit == "class") "classes" else "participants", " with a value.")
  }
  own
}
