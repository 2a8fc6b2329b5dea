# Writes covariates.csv, a synthetic test of two variants whose households span segments, and covariates.json, R's estimates for it.
# Run it in this folder with: Rscript covariates.R
library(estimatr)
library(jsonlite)

set.seed(12)
homes <- 750
home <- rep(seq_len(homes), sample(1:4, homes, replace = TRUE, prob = c(0.45, 0.3, 0.15, 0.1)))
n <- length(home)
keen <- rnorm(homes)[home] + rnorm(n, sd = 0.6)
d <- data.frame(
  household = paste0("h", home),
  segment = sample(c("s1", "s2"), n, replace = TRUE, prob = c(0.55, 0.45)),
  arm = sample(rep(c("shipping", "gift", "generic"), homes / 3))[home],
  history = round(rlnorm(n, 4 + 0.5 * keen, 0.8), 2),
  age = ifelse(runif(n) < 0.1, NA, round(45 + 5 * keen + rnorm(n, sd = 10))),
  tier = as.character(cut(keen + rnorm(n), c(-Inf, -0.5, 0.8, Inf), c("basic", "plus", "pro")))
)
d$history_in_cents <- 100 * d$history
d$converted <- as.integer(keen + 0.3 * (d$arm == "gift") + rnorm(n) > 0.3)
d$window_orders <- d$converted * (1 + rpois(n, 0.4))
d$value <- round(d$window_orders * rlnorm(n, 3.6 + 0.3 * keen, 0.5), 2)
write.csv(d, "covariates.csv", row.names = FALSE, quote = FALSE, na = "")

d$no_age <- as.integer(is.na(d$age))
d$age[is.na(d$age)] <- 0 # with the indicator, any constant gives the same fit
d$profit <- 0.4 * d$value - 0.3 * (d$arm != "generic")
d$capped <- 0.4 * pmin(d$value, 100) - 0.3 * (d$arm != "generic")
d$cell <- paste0(d$segment, d$arm)
segments <- c("s1", "s2")
shares <- as.numeric(table(d$segment)) / n

# One regression over both segments, with its own slopes in each, so that a household's members covary across them.
estimates <- function(y, adjusted, clustered) {
  terms <- "cell"
  for (s in segments[adjusted]) {
    x <- model.matrix(~ history + age + no_age + tier, d)[, -1] * (d$segment == s)
    colnames(x) <- paste0(s, colnames(x))
    d <- cbind(d, x)
    terms <- c(terms, colnames(x))
  }
  model <- reformulate(terms, y, intercept = FALSE)
  fit <- if (clustered) lm_robust(model, d, clusters = household, se_type = "CR2") else lm_robust(model, d, se_type = "HC2")
  contrast <- function(variant, weights) {
    w <- setNames(numeric(length(coef(fit))), names(coef(fit)))
    w[paste0("cell", segments, variant)] <- weights
    w[paste0("cell", segments, "generic")] <- -weights
    list(lift = sum(w * coef(fit)), se = sqrt(drop(w %*% vcov(fit) %*% w)))
  }
  lapply(c("shipping", "gift"), function(v) list(segments = list(contrast(v, c(1, 0)), contrast(v, c(0, 1))), pooled = contrast(v, shares)))
}
write_json(list(
  adjusted_conversion = estimates("converted", TRUE, FALSE), adjusted_clustered_conversion = estimates("converted", TRUE, TRUE),
  adjusted_profit = estimates("profit", TRUE, FALSE), adjusted_clustered_profit = estimates("profit", TRUE, TRUE),
  adjusted_capped_profit = estimates("capped", TRUE, FALSE), capped_profit = estimates("capped", FALSE, FALSE),
  beside_orders = estimates("window_orders", FALSE, FALSE), beside_clustered_orders = estimates("window_orders", FALSE, TRUE),
  beside_revenue = estimates("value", FALSE, FALSE), beside_clustered_revenue = estimates("value", FALSE, TRUE)
), "covariates.json", digits = NA, auto_unbox = TRUE)
