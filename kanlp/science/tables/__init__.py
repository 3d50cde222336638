"""`kanlp fit`: one column of a table from the others, by KANs or by a formula."""
