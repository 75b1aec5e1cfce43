# Arguments: the number of samples, then files of doubles with the columns trait, two covariates and
# the genotypes. Prints a p-value for each file.
suppressMessages(library(SKAT))
arguments <- commandArgs(trailingOnly = TRUE)
for (path in arguments[-1]) {
  columns <- matrix(readBin(path, "double", file.size(path) / 8), nrow = as.integer(arguments[1]))
  null <- SKAT_Null_Model(columns[, 1] ~ columns[, 2:3], out_type = "D", Adjustment = FALSE)
  cat(SKATBinary_Robust(columns[, -(1:3)], null)$p.value, "\n")
}
