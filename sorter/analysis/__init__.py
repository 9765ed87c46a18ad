"""`sorter analyze`: from users' tables to the offline models, and from those to reports."""
