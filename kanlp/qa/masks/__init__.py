"""A KAN that restores a hidden noun or verb from the profiles of the words around it."""

#: How many candidates a text gets unless the user says otherwise.
TOP = 10
