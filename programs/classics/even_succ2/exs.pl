% Learn even(X), with no examples of odd numbers as such. Model-written, by benchmarks/classics.py.
pos(even(0)). pos(even(2)). pos(even(4)). pos(even(6)). pos(even(8)). pos(even(10)). pos(even(12)). pos(even(14)).
pos(even(16)). pos(even(18)).
neg(even(1)). neg(even(3)). neg(even(5)). neg(even(7)). neg(even(9)). neg(even(11)). neg(even(13)). neg(even(15)).
neg(even(17)). neg(even(19)).
