"""Any ProbLog program, from a file.

`program` and `covered` run in kanlp's process. The other modules import ProbLog, and run only in the child.
"""
