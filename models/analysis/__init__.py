"""Three scikit-learn estimators for offline work on tables. The sorting service loads none."""
