"""Scripts for those who change the code."""
