# Writes bounds.json from gsDesign: Rscript bounds.R
library(gsDesign)
cases <- expand.grid(level = c(0.1, 0.05, 0.0125, 0.005), looks = c(2, 3, 4, 6, 10))
fixtures <- lapply(seq_len(nrow(cases)), function(i) {
  d <- gsDesign(k = cases$looks[i], test.type = 2, alpha = cases$level[i] / 2, beta = 0.2, sfu = sfLDOF)
  list(level = cases$level[i], bounds = round(d$upper$bound, 5), inflation = round(max(d$n.I), 5))
})
writeLines(paste0("[\n", paste(sapply(fixtures, jsonlite::toJSON, auto_unbox = TRUE, digits = NA), collapse = ",\n"), "\n]"), "bounds.json")
