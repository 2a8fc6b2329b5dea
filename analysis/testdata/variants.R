# Writes variants.json: estimatr's figures for customers.csv, with its tailored households dealt to two variants by their numbers.
# Run it in this folder with: Rscript variants.R
library(estimatr)
library(jsonlite)

d <- read.csv("customers.csv")
odd <- as.integer(sub("h", "", d$household)) %% 2 == 1
d$arm <- factor(ifelse(d$arm == "generic", "generic", ifelse(odd, "gift", "shipping")), c("generic", "shipping", "gift"))
each <- function(estimate) unname(lapply(split(d, d$segment), function(s) {
  fit <- estimate(s)
  lapply(c("armshipping", "armgift"), function(term) list(lift = unname(fit$coefficients[term]), se = unname(fit$std.error[term])))
}))

write_json(list(
  clustered = each(function(s) lm_robust(converted ~ arm, s, clusters = household)),
  lin = each(function(s) lm_lin(converted ~ arm, ~ pre_converted + pre_spend, s)),
  `clustered lin` = each(function(s) lm_lin(converted ~ arm, ~ pre_converted + pre_spend, s, clusters = household))
), "variants.json", auto_unbox = TRUE, digits = NA)
