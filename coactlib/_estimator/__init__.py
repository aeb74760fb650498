"""What the estimators share: one view, many views, iteration, and saved models."""
