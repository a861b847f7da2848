"""How results reach the user: folders, tables, plots and pages."""
